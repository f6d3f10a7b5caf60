package ec2

import (
	"encoding/binary"
	"net/netip"
	"strings"
	"time"

	"github.com/asgkit/asgkit/fake/internal/api"
)

// EC2 keeps a subnet's first four addresses, and its last.
const firstHost, reservedHosts = 4, 5

// An instance in a subnet that a caller created has an address of that subnet. Any other has one of a pool, by its
// number, so that a group of any size fits. One whose subnet is full has a pool of its own, to keep clear of the VPC's.
var usualPool, overflowPool = netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("100.64.0.0/10")

func sizeOf(block netip.Prefix) uint64 { return 1 << (32 - block.Bits()) }

func number(a netip.Addr) uint64 { return uint64(binary.BigEndian.Uint32(a.AsSlice())) }

// takeAddress gives an instance the next of its subnet's addresses that is free.
func (s *Service) takeAddress(now time.Time, in *instance) {
	n, host, block := in.subnet, in.seq-1, usualPool
	if !n.adopted && !n.isDefault() {
		block = overflowPool
		for range 256 { // so that a launch into a full subnet is cheap too
			next := n.turns % (sizeOf(n.cidr) - reservedHosts)
			if n.turns++; !s.holdsAddress(now, n.hosts[next]) {
				api.Put(&n.hosts, next, in.seq)
				host, block = next, n.cidr
				break
			}
		}
	}
	binary.BigEndian.PutUint32(in.address[:], uint32(number(block.Addr())+(firstHost+host)%sizeOf(block))) //nolint:gosec // IPv4
}

func (s *Service) holdsAddress(now time.Time, seq uint64) bool {
	in := s.instances.at(seq)
	return in != nil && in.timeline.at(now) != Terminated
}

func (c call) freeAddresses(n *subnet) int {
	free := 1<<(32-n.cidr.Bits()) - reservedHosts
	for _, seq := range n.hosts {
		if c.holdsAddress(c.Now, seq) {
			free--
		}
	}
	return free
}

// instancesAt returns the numbers of the instances that can have an address, given as such or as a DNS name.
func (s *Service) instancesAt(text string) (seqs []uint64) {
	if host, isName := strings.CutPrefix(text, "ip-"); isName {
		host, _, _ = strings.Cut(host, ".")
		text = strings.ReplaceAll(host, "-", ".")
	}
	address, _ := netip.ParseAddr(text)
	for _, pool := range []netip.Prefix{usualPool, overflowPool} {
		if pool.Contains(address) {
			first := (number(address)-firstHost)%sizeOf(pool) + 1
			for seq := first; seq <= s.instances.last; seq += sizeOf(pool) {
				seqs = append(seqs, seq)
			}
		}
	}
	for _, n := range s.subnets.from(0) {
		if n.cidr.Contains(address) {
			seqs = append(seqs, n.hosts[number(address)-number(n.cidr.Addr())-firstHost])
		}
	}
	return seqs
}

// addressOf returns an instance's private address, and the name that goes with it.
func (s *Service) addressOf(in *instance) (ip, dnsName string) {
	ip = netip.AddrFrom4(in.address).String()
	host := strings.ReplaceAll(ip, ".", "-")
	if region := s.opts.Account.Region; region != "us-east-1" {
		return ip, "ip-" + host + "." + region + ".compute.internal"
	}
	return ip, "ip-" + host + ".ec2.internal"
}
