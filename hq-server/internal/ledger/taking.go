package ledger

import "example.com/punchcard/hq-server/api"

// A Taking is money that changed hands for one line, by one way of paying.
type Taking struct {
	Operation OperationID
	Number    int // within the operation
	Line      int
	For       Purpose
	Count     api.Count // on a line's first taking only
	Method    api.Method
	Amount    api.Money // below zero when it was paid out
	Seller    StaffID
	SoldAt    BranchID // for a refund, the branch that had sold what is paid back
}

// Collect notes money that changed hands for the current line.
func (d *Draft) Collect(taking Taking) {
	taking.Operation = d.Op.ID
	taking.Number = len(d.Effects.Takings)
	taking.Line = d.Line
	d.Effects.Takings = append(d.Effects.Takings, taking)
}

// Purpose is what a taking was for.
type Purpose string

// The purposes, each with the figure of the day's close that it counts in.
var (
	ForPack    = purposes.declare("pack", inSales)
	ForService = purposes.declare("service", inSales)
	ForGoods   = purposes.declare("goods", inSales)
	ForTopUp   = purposes.declare("top_up", inTopUps)
	ForRefund  = purposes.declare("refund", inRefunds)
)

// A dayFigure adds money that was taken to one of a day's figures.
type dayFigure func(day *api.Figures, taken api.Money)

func inSales(day *api.Figures, taken api.Money)  { day.Sales += taken }
func inTopUps(day *api.Figures, taken api.Money) { day.TopUps += taken }

// inRefunds flips the sign: a refund's taking is negative, and the day shows refunds as a positive
// amount.
func inRefunds(day *api.Figures, taken api.Money) { day.Refunds -= taken }

var purposes = declared[Purpose, dayFigure]{}

// Purposes lists every purpose.
func Purposes() []Purpose { return purposes.all() }

// AddTo counts money that was taken for the purpose in a day's figures.
func (p Purpose) AddTo(day *api.Figures, taken api.Money) {
	add, isDeclared := purposes[p]
	if !isDeclared { // only a damaged row has such a purpose, and its money should still show
		add = inSales
	}
	add(day, taken)
}
