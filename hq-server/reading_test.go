package hq_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

func TestListsArePagedWithoutGapsOrRepeats(t *testing.T) {
	withChain(t, func(c *Chain) {
		c.Member(card, c.Product(api.Product{Items: []api.Item{Facials(0)}}))
		both := []*client.Client{c.Owner, secondHQ(c)}
		atOnce(c, 450, func(i int) (*client.Client, client.Operation) {
			swipe := Swipe(card, api.Order(fmt.Sprint(i)))
			swipe.Branch = []api.BranchCode{"east", "east", "west"}[i%3]
			return both[i%2], client.Prepare(api.Redemptions, swipe)
		})
		list := func(query api.DayQuery) (ids []api.Key) {
			for more := true; more; more = query.After != "" {
				page := Ask(c, api.GetDay, query)
				for _, row := range page.Items {
					ids = append(ids, row.ID)
				}
				query.After = page.Next
			}
			return ids
		}
		var committed []api.Key
		for page, position := (api.Page[api.Event]{Next: "0"}), int64(0); page.Next != ""; {
			page = Ask(c, api.GetEvents, api.After{After: page.Next})
			for _, event := range page.Items {
				position++
				Equal(c, event.Position.Position(), position)
				if event.Kind == api.Redemptions.Kind {
					committed = append(committed, event.ID)
				}
			}
		}
		Equal(c, len(committed), 450)
		Equal(c, list(api.DayQuery{Day: today}), committed)
		slices.Reverse(committed)
		Equal(c, list(api.DayQuery{Day: today, First: "newest"}), committed)
		Equal(c, len(list(api.DayQuery{Day: today, Branch: "east"})), 300)
	})
}

func TestACardIsOneCardHoweverItIsTyped(t *testing.T) {
	withChain(t, func(c *Chain) {
		c.Member("vip/00-12", "ten")
		for _, typed := range []api.CardNumber{"VIP/0012", "ｖｉｐ/００ １２"} {
			Equal(c, Ask(c, api.GetCard, api.CardQuery{Number: typed}).Number, "vip/00-12")
			refused(c, c.Owner, api.Members, api.NewMember{Card: typed, Name: "B"}, api.CardTaken)
		}
		refused(c, c.Owner, api.Redemptions, Swipe("vip/12", ""), api.UnknownCard)
		c.Member("vip/12", "ten")
		Do(c, api.Redemptions, Swipe("vip/12", ""))
	})
}

func TestIssuedNumbersSurviveASpreadsheetAndHaveACheckDigit(t *testing.T) {
	withChain(t, func(c *Chain) {
		for range 20 {
			number := string(Do(c, api.Members, api.NewMember{Name: "A"}).Card)
			Equal(c, regexp.MustCompile(`^[1-9][0-9]{11}$`).MatchString(number), true)
			sum := 0
			for i, digit := range number {
				sum += [2][10]int{{0, 2, 4, 6, 8, 1, 3, 5, 7, 9}, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9}}[i%2][digit-'0']
			}
			Equal(c, sum%10, 0)
		}
	})
}

func TestMembersAreFoundWithoutTheirCard(t *testing.T) {
	withCard(t, func(c *Chain) {
		Do(c, api.Members, api.NewMember{Card: "2", Name: "曾小明", Phone: "+86 139-1111-2222"})
		Do(c, api.Members, api.NewMember{Card: "3", Name: "Mary O'Neil 100%"})
		for text, want := range map[api.Name]string{
			"138": "0012345", "0008": "", "neil": "3", "小明": "2", "8000": "0012345", "zs": "0012345", "三": "0012345", "0012345": "0012345",
			"ZXM": "2", "1111 2222": "2", "１３９": "2", "mary o'n": "3", "%": "", "_": "", "-": "", "nobody": "",
		} {
			var got []string
			for _, found := range Ask(c, api.GetMembers, api.MemberQuery{Text: text}).Items {
				got = append(got, string(found.Number))
			}
			Equal(c, string(text)+": "+strings.Join(got, ","), string(text)+": "+want)
		}
	})
}
