//! The head of a message that we only forward. All but its hop-by-hop headers stay the same, byte for byte.

const HOP_BY_HOP_HEADERS: [&str; 4] = ["connection", "keep-alive", "proxy-connection", "proxy-authorization"];

/// Its lines, each with its line break, without the empty one at the end.
#[derive(Debug, PartialEq)]
pub struct RawHead(pub Vec<u8>);

impl RawHead {
    /// `None` if this is not a response.
    pub fn status(&self) -> Option<u16> {
        let code = self.first_line().strip_prefix(b"HTTP/1.")?.split(|byte| *byte == b' ').nth(1)?;
        str::from_utf8(code.trim_ascii()).ok()?.parse().ok()
    }

    pub fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        self.fields().filter_map(move |line| str::from_utf8(value_of(line, name)?).ok())
    }

    /// The request as a proxy expects it: with an absolute URL and `Connection: close`. `None` if this is not a
    /// request.
    pub fn for_proxy(&self, authority: &str, authorization: Option<&str>) -> Option<Vec<u8>> {
        let line = self.first_line();
        let (method, rest) = line.split_at(line.iter().position(|byte| *byte == b' ')?);
        let rest = rest.strip_prefix(b" /")?;
        let authorization = authorization.map(|value| format!("Proxy-Authorization: {value}\r\n")).unwrap_or_default();
        Some(self.with_connection_close(
            &[method, b" http://", authority.as_bytes(), b"/", rest, authorization.as_bytes()].concat(),
        ))
    }

    /// The response with `Connection: close`.
    pub fn as_closing_response(&self) -> Vec<u8> {
        self.with_connection_close(self.first_line())
    }

    fn with_connection_close(&self, start: &[u8]) -> Vec<u8> {
        let kept = self.fields().filter(|line| HOP_BY_HOP_HEADERS.iter().all(|name| value_of(line, name).is_none()));
        [start].into_iter().chain(kept).chain([&b"Connection: close\r\n\r\n"[..]]).flatten().copied().collect()
    }

    fn lines(&self) -> impl Iterator<Item = &[u8]> {
        self.0.split_inclusive(|byte| *byte == b'\n')
    }

    fn first_line(&self) -> &[u8] {
        self.lines().next().unwrap_or_default()
    }

    fn fields(&self) -> impl Iterator<Item = &[u8]> {
        self.lines().skip(1)
    }
}

fn value_of<'a>(line: &'a [u8], name: &str) -> Option<&'a [u8]> {
    let (start, rest) = line.split_at_checked(name.len())?;
    Some(rest.strip_prefix(b":").filter(|_| start.eq_ignore_ascii_case(name.as_bytes()))?.trim_ascii())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_request_goes_to_the_host_that_was_judged_whatever_it_says_itself() {
        let head = RawHead(b"PUT /@b.test/?q HTTP/1.1\r\nHost: b.test\r\nPROXY-Authorization: x\r\nA: \xe9\r\n".into());
        let want = b"PUT http://a.test:81/@b.test/?q HTTP/1.1\r\nProxy-Authorization: Basic k\r\nHost: b.test\r\n\
            A: \xe9\r\nConnection: close\r\n\r\n";
        assert_eq!(head.for_proxy("a.test:81", Some("Basic k")), Some(want.into()));
        assert_eq!(RawHead(b"GET http://b.test/ HTTP/1.1\r\n".into()).for_proxy("a.test", None), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_response_keeps_all_but_its_hop(status in 100_u16..600, fields in "(X[a-z-]{0,9}:[ -~]{0,9}\r\n){0,5}") {
            let start = format!("HTTP/1.1 {status} Any\r\n");
            let head = RawHead(format!("{start}connection: keep-alive\r\n{fields}").into());
            prop_assert_eq!(head.status(), Some(status));
            prop_assert_eq!(head.as_closing_response(), format!("{start}{fields}Connection: close\r\n\r\n").into_bytes());
        }

        #[test]
        fn any_bytes_can_be_read(bytes: Vec<u8>) {
            let head = RawHead(bytes);
            drop((head.status(), head.values("a").count(), head.for_proxy("a", None), head.as_closing_response()));
        }
    }
}
