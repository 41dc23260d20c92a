package feedsd

import "testing"

func TestIsConflictCopy(t *testing.T) {
	for file, want := range map[string]bool{
		"blog.sync-conflict-20250101-120000-ABCDEFG.xml":              true,
		"blog_conflict-20250101-120000.xml":                           true,
		"blog (conflicted copy 2025-01-01 120000).xml":                true,
		"blog (laptop's conflicted copy).xml":                         true,
		"blog (In Konflikt stehende Kopie von laptop 2025-01-01).xml": true,
		"blog (SFConflict me@example.org 2025-01-01-12-00-00).xml":    true,
		"blog (Case Conflict).xml":                                    true,
		"blog [conflicted].xml":                                       true,
		"blog_laptop_Jan-01-1200-2025_CaseConflict_1.xml":             true,
		"blog.Conflict.xml":                                           true,

		"blog.xml":                   false,
		"conflict.xml":               false,
		"world.conflict.xml":         false,
		"sync-conflict.xml":          false,
		"Conflicted.xml":             false,
		"Sudan (conflict news).xml":  false,
		"sudan-conflict-2023-04.xml": false,
	} {
		if got := IsConflictCopy(file); got != want {
			t.Errorf("%s: got %t", file, got)
		}
	}
}
