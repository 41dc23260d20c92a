package semantic

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// This file decides what no reader of the page would see. What is dropped is
// gone for good, so in doubt an element stays.

// isUnseen reports whether an element goes with all that it holds.
func isUnseen(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Script:
		return !isTeXScript(n)
	case atom.Rp: // the mapper writes brackets of its own
		return n.Parent.DataAtom == atom.Ruby || n.Parent.DataAtom == atom.Rtc
	case atom.Option, atom.Optgroup:
		return n.Parent.DataAtom == atom.Select || n.Parent.DataAtom == atom.Datalist
	}
	if isDropped(n.DataAtom) || n.DataAtom == atom.Dialog && !hasAttr(n, "open") {
		return true
	}
	for _, a := range n.Attr {
		switch {
		case a.Key == "hidden" && isHiddenByAttribute(n), a.Key == "style" && isHiddenByStyle(n):
			if !isShownAnyway(n) {
				return true
			}
		case a.Key == "aria-hidden" && isTwin(n), a.Key == "class" && isFurniture(n):
			return true
		}
	}
	return false
}

// shownChildren yields those children of n that have one of the names, and are seen.
func shownChildren(n *html.Node, names ...atom.Atom) iter.Seq[*html.Node] {
	return func(yield func(*html.Node) bool) {
		for child := range n.ChildNodes() {
			if slices.Contains(names, child.DataAtom) && !isUnseen(child) && !yield(child) {
				return
			}
		}
	}
}

// isHiddenByAttribute is for an element that has "hidden", which a style outranks.
func isHiddenByAttribute(n *html.Node) bool {
	return !strings.EqualFold(attr(n, "hidden"), "until-found") && style(n, "display") == ""
}

func isHiddenByStyle(n *html.Node) bool {
	return style(n, "display") == "none" || style(n, "visibility") == "hidden"
}

// isShownAnyway reports whether a hidden element reaches the reader in some way.
func isShownAnyway(n *html.Node) bool {
	switch next := after(n); {
	case n.DataAtom == atom.Audio, n.DataAtom == atom.Video, n.DataAtom == atom.Object:
		return true // a script gives it controls
	case n.DataAtom == atom.Img:
		return hasAttr(n, "data-src") || hasAttr(n, "data-lazy-src") // it is shown once it has loaded
	case attr(n, "role") == "tabpanel":
		return true
	default: // Wikipedia hides a formula behind its picture
		return next != nil && isAriaHidden(next) && startsWithMath(n)
	}
}

func isAriaHidden(n *html.Node) bool { return attr(n, "aria-hidden") == "true" }

func isForScreenReaders(n *html.Node) bool {
	return hasClass(n, "sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text")
}

// isTwin reports whether n is hidden from screen readers because its neighbour
// says the same. The attribute alone hides nothing from the eye.
func isTwin(n *html.Node) bool {
	if !isAriaHidden(n) {
		return false
	}
	previous, next := before(n), after(n)
	if previous != nil && isAriaHidden(previous) { // it may have gone as a twin itself
		previous = nil
	}
	if next != nil && isAriaHidden(next) {
		next = nil
	}
	return repeats(n, previous) || repeats(n, next)
}

// repeats reports whether n says what other does, which may be nil.
func repeats(n, other *html.Node) bool {
	if other == nil {
		return false
	}
	if startsWithMath(other) && !isMath(other) || hasClass(other, "katex-mathml") && firstText(other) != "" {
		return true
	}
	text, _ := shortText(n)
	otherText, _ := shortText(other)
	switch {
	case text == "" || otherText == "" || isHiddenByStyle(other) || hasAttr(other, "hidden"):
		return false
	case isForScreenReaders(other):
		return !strings.ContainsFunc(text, unicode.IsLetter) || strings.Contains(otherText, text)
	}
	return text == otherText
}

// isFurniture reports whether n is, by its class, a part of the page's machinery.
func isFurniture(n *html.Node) bool {
	for class := range strings.FieldsSeq(attr(n, "class")) {
		switch class {
		case "kg-audio-player", "kg-audio-hide", "kg-video-player-container", "kg-video-overlay", // Ghost
			"mejs-controls", "mejs-offscreen", "plyr__controls", "vjs-control-bar", "vjs-control-text", // players
			"crayon-toolbar", "crayon-plain", "urvanov-syntax-highlighter-plain", // a second copy of code
			"mw-editsection": // Wikipedia
			return true
		case "wp-embedded-content": // the frame of a post whose link stands before it
			return n.DataAtom == atom.Iframe && style(n, "clip") != ""
		case "wp-block-file__button": // a second link to the file
			previous := before(n)
			return previous != nil && attr(previous, "href") == attr(n, "href")
		case "MathJax", "MathJax_Preview", "MathJax_Display", "MathJax_CHTML", "MathJax_SVG", "MathJax_SVG_Display":
			return precedesTeXScript(n)
		case "anchor", "headerlink", "header-anchor", "heading-anchor", "hash-link", "anchor-link", "anchorjs-link":
			return isHeadingAnchor(n)
		}
	}
	return n.DataAtom == atom.Div && (startsWithPre(before(n)) || startsWithPre(after(n))) && isGutter(n)
}

// isHeadingAnchor reports whether n is the sign that appears beside a heading
// when the pointer is on it.
func isHeadingAnchor(n *html.Node) bool {
	text, _ := shortText(n)
	return n.DataAtom == atom.A && strings.Contains(attr(n, "href"), "#") && slices.Contains([]string{"#", "¶", "§", "🔗"}, text)
}

// button maps a button, unless it is only a control. It is more if it is a part
// of a heading, link or sentence, or if it holds more than a label.
func (m *mapper) button(n *html.Node) {
	const longestLabel = 40
	label, isShort := shortText(n)
	if !isShort || utf8.RuneCountInString(label) > longestLabel || holdsContent(n) || needsLabel(n.Parent) || isInSentence(n) {
		m.children(n)
	}
}

func holdsContent(button *html.Node) bool {
	for n := range button.Descendants() {
		if n.DataAtom == atom.Img || n.DataAtom == atom.A || n.DataAtom == atom.P || isHeading(n.DataAtom) {
			return true
		}
	}
	return false
}

// needsLabel reports whether an element would be of no use without the words of its button.
func needsLabel(parent *html.Node) bool {
	a := parent.DataAtom
	return a == atom.A || a == atom.Summary || a == atom.Dt || a == atom.Th || isHeading(a)
}

func isHeading(a atom.Atom) bool {
	return a == atom.H1 || a == atom.H2 || a == atom.H3 || a == atom.H4 || a == atom.H5 || a == atom.H6
}

func isInSentence(n *html.Node) bool {
	previous, next := n.PrevSibling, n.NextSibling
	if previous == nil || next == nil || previous.Type != html.TextNode || next.Type != html.TextNode {
		return false
	}
	return unicode.IsLetter(lastRune(previous.Data)) && continuesSentence(strings.TrimSpace(next.Data))
}
