//! Turns the X.509 certificates of a file into trust anchors. Only the browser verifies anything.

use data_encoding::{BASE64, BASE64_MIME};

const PEM_BEGIN: &str = "-----BEGIN CERTIFICATE-----";
const PEM_END: &str = "-----END CERTIFICATE-----";

const BOOLEAN: u8 = 0x01;
const BITS: u8 = 0x03;
const OCTETS: u8 = 0x04;
const OBJECT_ID: u8 = 0x06;
const SEQUENCE: u8 = 0x30;
const DNS_NAME: u8 = 0x82;
const IP_ADDRESS: u8 = 0x87;
const VERSION: u8 = 0xa0;
const PERMITTED: u8 = 0xa0;
const EXTENSIONS: u8 = 0xa3;

const COMMON_NAME: &[u8] = &[0x55, 4, 3];
const KEY_USAGE: &[u8] = &[0x55, 29, 15];
const ALTERNATIVE_NAMES: &[u8] = &[0x55, 29, 17];
const BASIC_CONSTRAINTS: &[u8] = &[0x55, 29, 19];
const NAME_CONSTRAINTS: &[u8] = &[0x55, 29, 30];
const SIGNS_CERTIFICATES: u8 = 0x04;

/// A DER value's tag and content.
type Item<'a> = (u8, &'a [u8]);

/// A certificate that can be trusted.
pub struct Anchor {
    /// Its common name, or nothing.
    pub name: String,
    pub is_authority: bool,
    /// The certificate as it was given.
    pub pem: String,
    /// What the browser is to trust.
    pub der: Vec<u8>,
}

/// The certificates in PEM text. Keys and all else are skipped.
pub fn in_pem(text: &str) -> Vec<Vec<u8>> {
    let decode = |block: &str| {
        let digits: String = block.split_once(PEM_END)?.0.split_whitespace().collect();
        BASE64.decode(digits.as_bytes()).ok()
    };
    text.split(PEM_BEGIN).skip(1).map(|block| decode(block).unwrap_or_default()).collect()
}

impl Anchor {
    /// The error says why this certificate cannot be trusted.
    pub fn of(der: &[u8]) -> Result<Self, &'static str> {
        let parts = Parts::of(der).ok_or("it holds no certificate that can be read, as PEM or DER")?;
        let [_, _, issuer, _, subject, _] = parts.identity;
        let (is_authority, hosts) = (parts.is_authority(), parts.hosts());
        let anchor = match () {
            () if is_authority => der.to_vec(),
            () if issuer != subject => {
                return Err("it is a server's certificate that an authority issued, so give the authority's, such as \
                            rootCA.pem in `mkcert -CAROOT`");
            }
            () if hosts.is_empty() => return Err("it names no host in subjectAltName, which the browser requires"),
            () => parts.as_authority_of(&hosts),
        };
        let pem = format!("{PEM_BEGIN}\n{}{PEM_END}\n", BASE64_MIME.encode(der).replace('\r', ""));
        Ok(Self { name: common_name(subject.1).unwrap_or_default(), is_authority, pem, der: anchor })
    }
}

struct Parts<'a> {
    /// The serial number, algorithm, issuer, validity, subject and key.
    identity: [Item<'a>; 6],
    /// Each one's id and value.
    extensions: Vec<(&'a [u8], &'a [u8])>,
    signature: [Item<'a>; 2],
}

impl<'a> Parts<'a> {
    fn of(der: &'a [u8]) -> Option<Self> {
        let [(SEQUENCE, signed), algorithm, signature @ (BITS, _)] = members(der)?[..] else { return None };
        let fields = items(signed)?;
        let fields = if fields.first()?.0 == VERSION { &fields[1..] } else { &fields };
        let mut extensions = Vec::new();
        if let Some((_, list)) = fields.iter().find(|(tag, _)| *tag == EXTENSIONS) {
            for (_, extension) in members(list)? {
                let [(OBJECT_ID, id), .., (OCTETS, value)] = items(extension)?[..] else { return None };
                extensions.push((id, value));
            }
        }
        Some(Self { identity: *fields.first_chunk()?, extensions, signature: [algorithm, signature] })
    }

    fn extension(&self, id: &[u8]) -> Option<&'a [u8]> {
        self.extensions.iter().find(|(known, _)| *known == id).map(|(_, value)| *value)
    }

    /// An authority of the first version of X.509 has no extensions to say so.
    fn is_authority(&self) -> bool {
        let constraints = self.extension(BASIC_CONSTRAINTS).and_then(members).unwrap_or_default();
        let may_sign = |usage: &[u8]| usage.get(3).is_some_and(|bits| bits & SIGNS_CERTIFICATES != 0);
        matches!(constraints[..], [(BOOLEAN, [1..=255]), ..]) && self.extension(KEY_USAGE).is_none_or(may_sign)
            || self.extensions.is_empty() && self.identity[2] == self.identity[4]
    }

    fn hosts(&self) -> Vec<Item<'a>> {
        let mut names = self.extension(ALTERNATIVE_NAMES).and_then(members).unwrap_or_default();
        // An empty name would permit every host.
        names.retain(|name| matches!(name, (DNS_NAME | IP_ADDRESS, [_, _, ..])));
        names
    }

    /// The browser takes only an authority as an anchor, and never checks an anchor's signature. So a self-signed server
    /// gets one with its own name and key, which may vouch only for the server's hosts.
    fn as_authority_of(&self, hosts: &[Item]) -> Vec<u8> {
        // A kind of name that has no entry would be unrestricted.
        let unusable: [Item; 2] = [(DNS_NAME, b"invalid"), (IP_ADDRESS, &[0; 4])];
        let subtree = |&(tag, host): &Item| match tag {
            DNS_NAME => encode(SEQUENCE, &encode(tag, host.strip_prefix(b"*").unwrap_or(host))),
            _ => encode(SEQUENCE, &encode(tag, &[host, &vec![0xff; host.len()]].concat())),
        };
        let permitted: Vec<u8> = hosts.iter().chain(&unusable).flat_map(subtree).collect();
        let extension = |id, value: Item| {
            let value = encode(SEQUENCE, &join(&[value]));
            encode(SEQUENCE, &join(&[(OBJECT_ID, id), (BOOLEAN, &[0xff]), (OCTETS, &value)]))
        };
        let list =
            [extension(BASIC_CONSTRAINTS, (BOOLEAN, &[0xff])), extension(NAME_CONSTRAINTS, (PERMITTED, &permitted))];
        let (third_version, list) = (encode(VERSION, &[2, 1, 2]), encode(SEQUENCE, &list.concat()));
        let signed = [third_version, join(&self.identity), encode(EXTENSIONS, &list)].concat();
        encode(SEQUENCE, &[encode(SEQUENCE, &signed), join(&self.signature)].concat())
    }
}

fn common_name(name: &[u8]) -> Option<String> {
    items(name)?.into_iter().find_map(|(_, set)| match members(set)?[..] {
        [(OBJECT_ID, COMMON_NAME), (_, text)] => Some(String::from_utf8_lossy(text).into_owned()),
        _ => None,
    })
}

/// The items of the one sequence that `der` holds.
fn members(der: &[u8]) -> Option<Vec<Item<'_>>> {
    let [(SEQUENCE, content)] = items(der)?[..] else { return None };
    items(content)
}

fn items(mut der: &[u8]) -> Option<Vec<Item<'_>>> {
    let mut found = Vec::new();
    while !der.is_empty() {
        let (length, rest) = match der {
            [_, short, rest @ ..] if *short < 0x80 => (usize::from(*short), rest),
            [_, 0x81, long, rest @ ..] => (usize::from(*long), rest),
            [_, 0x82, high, low, rest @ ..] => (usize::from(u16::from_be_bytes([*high, *low])), rest),
            _ => return None,
        };
        let (content, rest) = rest.split_at_checked(length)?;
        found.push((der[0], content));
        der = rest;
    }
    Some(found)
}

fn encode(tag: u8, content: &[u8]) -> Vec<u8> {
    let length = content.len().to_be_bytes();
    let length = &length[(content.len().leading_zeros() as usize / 8).min(length.len() - 1)..];
    let long_form = (content.len() >= 0x80).then_some(0x80 | length.len() as u8);
    [&[tag], long_form.as_slice(), length, content].concat()
}

fn join(items: &[Item]) -> Vec<u8> {
    items.iter().flat_map(|(tag, content)| encode(*tag, content)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_of_any_length_reads_back_and_a_cut_one_does_not() {
        for length in [0, 1, 127, 128, 255, 256, 65_535] {
            let (content, mut der) = (vec![7; length], encode(OCTETS, &vec![7; length]));
            assert_eq!(items(&der), Some(vec![(OCTETS, &content[..])]));
            der.pop();
            assert_eq!(items(&der), None);
        }
    }
}
