package kit

import (
	"slices"
	"strconv"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/reader"
	"example.com/punchcard/tui/words"
)

// typed ties a text field to a variable. A zero variable starts the field empty,
// so that nobody accepts a price or a count that they did not give.
func typed[Value comparable](f *Field, into *Value, text, problem string, parse func(string) (Value, bool)) *Field {
	var zero Value
	if *into != zero {
		f.Suggest(text)
	}
	f.clear = func() { *into = zero }
	f.read = func() string {
		value, valid := parse(f.Value())
		*into = value
		if valid {
			return ""
		}
		f.clear()
		if f.optional && f.Value() == "" {
			return ""
		}
		return problem
	}
	return f
}

// NameField takes any text that is not blank.
func (d *Desk) NameField(label string, into *api.Name) *Field {
	problem := d.T("error.required", "Field", label)
	return typed(Text(label, api.MaxName), into, words.Plain(string(*into)), problem, func(text string) (api.Name, bool) {
		return api.Name(text), text != "" && len([]rune(text)) <= api.MaxName
	})
}

// ReasonField takes a reason, which must not be blank.
func (d *Desk) ReasonField(into *api.Name) *Field {
	return typed(Text(d.T("field.reason"), api.MaxName/2), into, string(*into), d.T("error.reason"), func(text string) (api.Name, bool) {
		return api.Name(text), text != ""
	})
}

// CodeField takes a code without spaces.
func CodeField[Code ~string](d *Desk, label string, into *Code) *Field {
	return typed(Text(label, api.MaxNumber), into, string(*into), d.T("error.code"), func(text string) (Code, bool) {
		return Code(text), api.BranchCode(text).Valid() // all codes have one form
	})
}

// CardField takes a number that is swiped, scanned or typed.
func (d *Desk) CardField(label string, into *api.CardNumber) *Field {
	f := Text(label, api.MaxNumber)
	f.TakesCard = true
	return typed(f, into, string(*into), d.T("error.card"), func(text string) (api.CardNumber, bool) {
		swipe := reader.Decode(text)
		return swipe.Card, swipe.Fault == ""
	})
}

// PhoneField takes a phone number.
func (d *Desk) PhoneField(into *api.Phone) *Field {
	return typed(Text(d.T("field.phone"), 24).Numeric(), into, string(*into), d.T("error.phone"), func(text string) (api.Phone, bool) {
		return api.Phone(text), text != "" && api.Phone(text).Valid()
	})
}

// PINField takes a PIN, and shows stars.
func (d *Desk) PINField(label string, into *api.PIN) *Field {
	return typed(Secret(label, 12), into, "", d.T("error.pin"), func(text string) (api.PIN, bool) {
		return api.PIN(text), api.PIN(text).Valid()
	})
}

// MoneyField takes an amount within bounds. The form questions one that looks like a swipe or a typing mistake.
func (d *Desk) MoneyField(label string, into *api.Money, least, most api.Money) *Field {
	problem := d.T("error.amount")
	if most < api.MaxMoney {
		problem = d.T("error.price", "Amount", d.Money(most))
	} else if least > 0 {
		problem = d.T("error.above_zero")
	}
	f := Text(label, 14).Numeric()
	f.Doubt(func() string { return d.amountDoubt(f, *into, most < api.MaxMoney) })
	return typed(f, into, d.Money(*into), problem, func(text string) (api.Money, bool) {
		amount, valid := d.ParseMoney(text)
		return amount, valid && least <= amount && amount <= most
	})
}

// CountField takes a whole number within bounds.
func CountField[N ~int | ~int64](d *Desk, label string, into *N, least, most N) *Field {
	problem := d.T("error.count", "Least", least, "Most", most)
	f := Text(label, 13)
	f.Doubt(func() string { return d.numberDoubt(f.Value()) })
	return typed(f, into, strconv.FormatInt(int64(*into), 10), problem, func(text string) (N, bool) {
		n, err := strconv.ParseInt(text, 10, 64)
		return N(n), err == nil && int64(least) <= n && n <= int64(most)
	})
}

// DayField takes a date.
func (d *Desk) DayField(label string, into *api.Day) *Field {
	return typed(Text(label, 10).Numeric(), into, string(*into), d.T("error.day", "Day", d.Today()), words.ParseDay)
}

// TimeField takes a date and a time of day, in the chain's zone.
func (d *Desk) TimeField(label string, into *api.Instant) *Field {
	return typed(Text(label, 16).Numeric(), into, d.Stamp(*into), d.T("error.time", "Time", d.Stamp(d.Outbox.Now())), d.ParseStamp)
}

// ChoiceField takes one of some values. It starts on the variable's, or else the first.
func ChoiceField[Value comparable](label string, into *Value, values []Value, name func(Value) string) *Field {
	f := &Field{Label: label, Choices: Each(values, name), Chosen: max(0, slices.Index(values, *into))}
	var zero Value
	f.clear = func() { *into = zero }
	f.read = func() string {
		*into = values[f.Chosen]
		return ""
	}
	return f
}

// FlagField takes one of two answers.
func FlagField(label string, into *bool, no, yes string) *Field {
	return ChoiceField(label, into, []bool{false, true}, func(on bool) string {
		if on {
			return yes
		}
		return no
	})
}

// Switch shows some fields only when it is on. So "no limit" and "all" are
// always chosen in words, and never by leaving a field empty.
func (d *Desk) Switch(label string, on bool, whenOff, whenOn string, fields ...*Field) *Field {
	f := FlagField(label, &on, whenOff, whenOn)
	for _, field := range fields {
		field.Label = "  " + field.Label
		f.nested = append(f.nested, field.If(func() bool { return f.Chosen == 1 }))
	}
	return f
}

// LimitField takes a number, or the choice of having no limit, which is zero.
func LimitField[N ~int | ~int64](d *Desk, label string, into *N, most N) *Field {
	return d.Switch(label, *into > 0, d.T("choice.no_limit"), d.T("choice.limited"), CountField(d, d.T("field.at_most"), into, 1, most))
}
