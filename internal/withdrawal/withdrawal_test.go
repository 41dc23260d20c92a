package withdrawal

import (
	"slices"
	"strconv"
	"testing"
	"time"
)

// listed dates each item by its key's last two digits, and leaves 0 undated.
func listed(keys ...uint32) (items []Item) {
	for _, key := range keys {
		it := Item{Key: key}
		if key%100 != 0 {
			it.Date = time.Unix(int64(key%100), 0)
		}
		items = append(items, it)
	}
	return items
}

func TestUnlisted(t *testing.T) {
	const opening = "The council met on Tuesday and talked at length about it"
	texts := map[uint32][2]string{
		8:  {"The bridge will close", opening},
		20: {"A ferry is sold", "Nobody knows why."},
		21: {"The brigde will close!", ""},
		22: {"Updated, with a map of all detours: the bridge will close", ""},
		23: {"Detours", opening + ", and again later."},
	}
	for name, c := range map[string]struct{ last, this, want []uint32 }{
		"out of the middle":    {this: []uint32{9, 7, 6, 5, 4, 3}, want: []uint32{8}},
		"the newest two":       {this: []uint32{7, 6, 5, 4, 3}, want: []uint32{8, 9}},
		"beside news":          {this: []uint32{20, 9, 7, 6, 5, 4, 3}, want: []uint32{8}},
		"oldest first":         {last: []uint32{3, 4, 5, 6, 7, 8}, this: []uint32{3, 4, 5, 6, 7}, want: []uint32{8}},
		"four older remain":    {this: []uint32{9, 7, 6, 5, 4}},
		"the fifth is new":     {this: []uint32{9, 7, 6, 5, 4, 2}},
		"off the end":          {this: []uint32{20, 9, 8, 7, 6, 5, 4}},
		"emptied":              {},
		"no date":              {last: []uint32{100, 7, 6, 5, 4, 3}, this: []uint32{7, 6, 5, 4, 3}},
		"out of order":         {this: []uint32{7, 9, 6, 5, 4, 3}},
		"it was out of order":  {last: []uint32{8, 9, 7, 6, 5, 4, 3}, this: []uint32{9, 7, 6, 5, 4, 3}},
		"news with its date":   {this: []uint32{9, 108, 7, 6, 5, 4, 3}},
		"nearly its title":     {this: []uint32{21, 9, 7, 6, 5, 4, 3}},
		"its title and more":   {this: []uint32{22, 9, 7, 6, 5, 4, 3}},
		"news that opens so":   {this: []uint32{23, 9, 7, 6, 5, 4, 3}},
		"nothing known before": {last: []uint32{}, this: []uint32{9, 7, 6, 5, 4, 3}},
	} {
		if c.last == nil {
			c.last = []uint32{9, 8, 7, 6, 5, 4, 3}
		}
		last, _ := Listing{}.Next(listed(c.last...), nil)
		_, got := last.Next(listed(c.this...), func(key uint32) (string, string) { return texts[key][0], texts[key][1] })
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestDisorderIsRecentForTenListings(t *testing.T) {
	l, _ := Listing{}.Next(listed(1, 3, 2), nil)
	for n := uint32(1); n <= 10; n++ {
		if l.Disorder == 0 {
			t.Fatalf("forgotten after %d", n-1)
		}
		l, _ = l.Next(listed(n), nil)
		l, _ = l.Next(listed(n), nil)
	}
	if l.Disorder != 0 {
		t.Error("it is still recent")
	}
}

// Each listing adds a post. A digit says how many it also drops, or how many
// withdrawals are noticed, and "r" drops one that the new post repeats.
func TestAHabitOfDroppingItemsWithdrawsNothing(t *testing.T) {
	for name, c := range map[string]struct{ steps, want string }{
		"several at once":       {"04", "04"},
		"twice in every ten":    {"12000000001100000000011", "12000000001100000000011"},
		"thrice in ten":         {"1000100001", "1000100000"},
		"a habit is recent":     {"1110000000010", "1100000000000"},
		"a habit ends":          {"1110000000001", "1100000000001"},
		"a habit with a lull":   {"1111100000000000000030", "1100000000000000000000"},
		"a habit that lasts":    {"111111111111111111111111", "110000000000000000000000"},
		"reissues are no habit": {"rrr1", "0001"},
	} {
		var keys []uint32
		for key := uint32(1); key <= 40; key++ {
			keys = append(keys, key)
		}
		l, _ := Listing{}.Next(listed(keys...), nil)
		got := ""
		for i, step := range c.steps {
			n := int(step - '0')
			if step == 'r' {
				n = 1
			}
			keys = append(slices.Delete(keys, 10, 10+n), uint32(41+i))
			var unlisted []uint32
			l, unlisted = l.Next(listed(keys...), func(uint32) (title, body string) {
				if step == 'r' {
					title = "The same title"
				}
				return title, ""
			})
			got += strconv.Itoa(len(unlisted))
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestDoubtOfAFeedIsBounded(t *testing.T) {
	var l Listing
	for n := uint32(10); n < 30; n++ {
		l, _ = l.Next(listed(1, 2, 3, 4, 5, n), func(uint32) (title, body string) { return })
	}
	if l, _ = l.Next(listed(1, 3, 2), nil); l.Disorder != 49 {
		t.Errorf("it lasts for %d listings", l.Disorder)
	}
}

func TestMostAreMissing(t *testing.T) {
	for counts, want := range map[[3]int]bool{
		{1, 1, 1}: true, {1, 1, 2}: false, {2, 2, 3}: true, {2, 2, 20}: false, {3, 4, 20}: true, {3, 6, 6}: false,
	} {
		if got := MostAreMissing(counts[0], counts[1], counts[2]); got != want {
			t.Errorf("%v: got %v", counts, got)
		}
	}
}
