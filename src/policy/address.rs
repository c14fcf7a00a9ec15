//! The special-purpose address ranges, from the IANA registries.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Range {
    Public,
    Private,
    Loopback,
    /// 198.18.0.0/15, which "fake IP" proxies hand out for public names.
    Benchmark,
    /// fc00::/7, which such proxies hand out too.
    UniqueLocal,
    /// Unspecified, link-local and cloud metadata addresses.
    Reserved,
}

/// In both tables the first match wins.
const V4: &[([u8; 4], u32, Range)] = &[
    ([0, 0, 0, 0], 8, Range::Reserved),
    ([169, 254, 0, 0], 16, Range::Reserved),
    ([100, 100, 100, 200], 32, Range::Reserved),
    ([127, 0, 0, 0], 8, Range::Loopback),
    ([198, 18, 0, 0], 15, Range::Benchmark),
    ([10, 0, 0, 0], 8, Range::Private),
    ([100, 64, 0, 0], 10, Range::Private),
    ([172, 16, 0, 0], 12, Range::Private),
    ([192, 0, 0, 0], 24, Range::Private),
    ([192, 0, 2, 0], 24, Range::Private),
    ([192, 88, 99, 0], 24, Range::Private),
    ([192, 168, 0, 0], 16, Range::Private),
    ([198, 51, 100, 0], 24, Range::Private),
    ([203, 0, 113, 0], 24, Range::Private),
    ([224, 0, 0, 0], 3, Range::Private),
];

const V6: &[(Ipv6Addr, u32, Range)] = &[
    (Ipv6Addr::UNSPECIFIED, 128, Range::Reserved),
    (Ipv6Addr::LOCALHOST, 128, Range::Loopback),
    (Ipv6Addr::new(0xfd00, 0xec2, 0, 0, 0, 0, 0, 0x254), 128, Range::Reserved),
    (prefix(0x64, 0xff9b, 1), 48, Range::Reserved),
    (prefix(0xfe80, 0, 0), 10, Range::Reserved),
    (prefix(0xfc00, 0, 0), 7, Range::UniqueLocal),
    (prefix(0x2001, 3, 0), 32, Range::Public),
    (prefix(0x2001, 4, 0x112), 48, Range::Public),
    (prefix(0x2001, 0x20, 0), 27, Range::Public),
    (prefix(0x2001, 0, 0), 23, Range::Private),
    (prefix(0x100, 0, 0), 64, Range::Private),
    (prefix(0x2001, 0xdb8, 0), 32, Range::Private),
    (prefix(0x3fff, 0, 0), 20, Range::Private),
    (prefix(0xfec0, 0, 0), 10, Range::Private),
    (prefix(0xff00, 0, 0), 8, Range::Private),
];

const fn prefix(a: u16, b: u16, c: u16) -> Ipv6Addr {
    Ipv6Addr::new(a, b, c, 0, 0, 0, 0, 0)
}

impl Range {
    pub fn of(address: IpAddr) -> Self {
        match address {
            IpAddr::V4(address) => Self::of_v4(address),
            IpAddr::V6(address) => Self::of_v6(address),
        }
    }

    fn of_v4(address: Ipv4Addr) -> Self {
        V4.iter()
            .find(|(first, bits, _)| (address.to_bits() ^ u32::from_be_bytes(*first)).leading_zeros() >= *bits)
            .map_or(Self::Public, |(.., range)| *range)
    }

    fn of_v6(address: Ipv6Addr) -> Self {
        let own = V6
            .iter()
            .find(|(first, bits, _)| (address.to_bits() ^ first.to_bits()).leading_zeros() >= *bits)
            .map_or(Self::Public, |(.., range)| *range);
        match (own, embedded_v4(address).map(Self::of_v4)) {
            (Self::Reserved | Self::Loopback, _) | (_, None | Some(Self::Public)) => own,
            (_, Some(embedded)) => embedded,
        }
    }
}

/// The IPv4 address that a translator or tunnel would deliver to.
fn embedded_v4(address: Ipv6Addr) -> Option<Ipv4Addr> {
    let (high, low) = match address.segments() {
        // Compatible, mapped, translated and NAT64.
        [0, 0, 0, 0, 0, 0 | 0xffff, high, low]
        | [0, 0, 0, 0, 0xffff, 0, high, low]
        | [0x64, 0xff9b, 0, 0, 0, 0, high, low] => (high, low),
        // 6to4.
        [0x2002, high, low, ..] => (high, low),
        // Teredo.
        [0x2001, 0, .., high, low] => (!high, !low),
        // ISATAP.
        [.., 0 | 0x200, 0x5efe, high, low] => (high, low),
        _ => return None,
    };
    Some(Ipv4Addr::from_bits(u32::from(high) << 16 | u32::from(low)))
}
