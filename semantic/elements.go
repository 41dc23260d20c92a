package semantic

import (
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// isDropped reports whether an element goes with all that it holds.
func isDropped(a atom.Atom) bool {
	switch a {
	case atom.Script, atom.Style, atom.Form, atom.Svg, atom.Template,
		atom.Title, atom.Noembed, atom.Noframes, atom.Annotation: // no browser shows these
		return true
	}
	return false
}

// isBlock reports whether a browser sets an element apart from the text around it.
func isBlock(a atom.Atom) bool {
	switch a {
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Body, atom.Caption, atom.Center,
		atom.Dd, atom.Details, atom.Dialog, atom.Dir, atom.Div, atom.Dl, atom.Dt, atom.Fieldset,
		atom.Figcaption, atom.Figure, atom.Footer, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6,
		atom.Header, atom.Hgroup, atom.Hr, atom.Html, atom.Legend, atom.Li, atom.Listing, atom.Main,
		atom.Menu, atom.Nav, atom.Ol, atom.Option, atom.P, atom.Plaintext, atom.Pre, atom.Search,
		atom.Section, atom.Summary, atom.Table, atom.Td, atom.Th, atom.Tr, atom.Ul, atom.Xmp:
		return true
	}
	return false
}

// isCommon reports whether an element is one that the HTML in feeds is made of.
func isCommon(a atom.Atom) bool {
	switch a {
	case atom.A, atom.Abbr, atom.Audio, atom.B, atom.Big, atom.Br, atom.Cite, atom.Code, atom.Del,
		atom.Em, atom.Embed, atom.Font, atom.I, atom.Iframe, atom.Img, atom.Ins, atom.Kbd, atom.Mark,
		atom.Q, atom.S, atom.Small, atom.Span, atom.Strike, atom.Strong, atom.Sub, atom.Sup, atom.Tt,
		atom.U, atom.Video, atom.Wbr:
		return true
	}
	return isBlock(a) || isDropped(a)
}

func attr(n *html.Node, name string) string {
	for i := range n.Attr {
		if n.Attr[i].Key == name {
			return n.Attr[i].Val
		}
	}
	return ""
}
