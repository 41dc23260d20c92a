package media

import "path"

// FormatOf returns the format that the extension of a copy's name stands for, or the zero Format.
func FormatOf(file string) Format {
	for _, format := range Formats {
		if path.Ext(file) == "."+format.Extension {
			return format
		}
	}
	return Format{}
}
