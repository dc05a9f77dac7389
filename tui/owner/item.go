package owner

import (
	"fmt"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/kit"
)

// editItem starts a new item as counted, so that an unlimited pass is always chosen on purpose.
func editItem(d *kit.Desk, item api.Item, then func(api.Item)) {
	counted := []*kit.Field{
		kit.CountField(d, d.T("item.paid"), &item.Visits, 1, api.MaxVisits),
		kit.CountField(d, d.T("item.free"), &item.Bonus, 0, api.MaxVisits).Suggest(fmt.Sprint(item.Bonus)),
	}
	costs := map[api.ServiceCode]*api.Visits{}
	for _, service := range kit.Codes(d.Cache.Catalogue().Services) {
		costs[service] = new(item.Cost(service))
		cost := kit.CountField(d, d.T("item.cost", "Service", d.ServiceName(service)), costs[service], 1, api.MaxVisits)
		counted = append(counted, cost.Aside().If(func() bool { return slices.Contains(item.Services, service) }))
	}
	fields := []*kit.Field{
		servicesField(d, d.T("owner.services"), &item.Services),
		d.Switch(d.T("field.visits"), item.Visits > 0 || item.Services == nil, d.T("item.pass"), d.T("item.counted"), counted...),
	}
	limits := []api.Limit{{Per: api.PerDay}, {Per: api.PerWeek}, {Per: api.PerMonth}}
	for i, limit := range limits {
		at := slices.IndexFunc(item.Limits, func(l api.Limit) bool { return l.Per == limit.Per })
		if at >= 0 {
			limits[i] = item.Limits[at]
		}
		fields = append(fields, kit.LimitField(d, d.T("item.limit", "Per", d.T("per."+string(limit.Per))), &limits[i].Max, api.MaxVisits))
	}
	form := d.Fill(d.T("item.title"), nil, func() {
		item.Limits = kit.Where(limits, func(l api.Limit) bool { return l.Max > 0 })
		item.Costs = map[api.ServiceCode]api.Visits{}
		for service, cost := range costs {
			if *cost > 1 {
				item.Costs[service] = *cost
			}
		}
		then(item)
	}, fields...)
	form.Verb = d.T("key.done")
}
