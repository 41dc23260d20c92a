package fetch

import (
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// Host returns the host and port of an address, the same for every spelling.
func Host(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return hostOf(u)
}

func hostOf(u *url.URL) string {
	port := u.Port()
	switch {
	case port != "":
	case u.Scheme == "https":
		port = "443"
	default:
		port = "80"
	}
	return net.JoinHostPort(strings.TrimSuffix(strings.ToLower(u.Hostname()), "."), port)
}

func isWeb(u *url.URL) bool {
	return (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != ""
}

// forTheWire returns u as it is requested: with no user, password or fragment.
func forTheWire(u *url.URL) *url.URL {
	v := *u
	v.User, v.Fragment, v.RawFragment = nil, "", ""
	v.RawQuery = EscapeQuery(v.RawQuery)
	return &v
}

// EscapeQuery percent-encodes what a browser would in the query of an address.
// Package url leaves that as it is written, and strict servers refuse it.
func EscapeQuery(query string) string {
	var escaped []byte
	for _, b := range []byte(query) {
		if b > '~' || strings.IndexByte(` "<>`, b) >= 0 {
			escaped = fmt.Appendf(escaped, "%%%02X", b)
		} else {
			escaped = append(escaped, b)
		}
	}
	return string(escaped)
}

// IsLoopback reports whether a [Host] is this machine, by its spelling alone.
func IsLoopback(host string) bool { return spelledAddress(host).IsLoopback() }

// IsPrivate reports whether a [Host] is not public, by its spelling alone.
func IsPrivate(host string) bool { return isPrivate(spelledAddress(host)) }

// spelledAddress returns the address that a host and port spells out, if any.
func spelledAddress(host string) netip.Addr {
	name, _, _ := net.SplitHostPort(host)
	if name == "localhost" || strings.HasSuffix(name, ".localhost") {
		return netip.IPv6Loopback()
	}
	ip, _ := netip.ParseAddr(name)
	return ip.Unmap().WithZone("")
}

var (
	nat64 = netip.MustParsePrefix("64:ff9b::/96") // ends in an IPv4 address

	// These are not reachable from the internet either, but package netip has no name for them.
	otherPrivate = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"),
		netip.MustParsePrefix("100.64.0.0/10"), // carriers' NAT, and mesh VPNs
		netip.MustParsePrefix("fec0::/10"),
	}
)

func isPrivate(ip netip.Addr) bool {
	if nat64.Contains(ip) {
		ip = netip.AddrFrom4([4]byte(ip.AsSlice()[12:]))
	}
	return ip.IsValid() && (!ip.IsGlobalUnicast() || ip.IsPrivate() ||
		slices.ContainsFunc(otherPrivate, func(p netip.Prefix) bool { return p.Contains(ip) }))
}
