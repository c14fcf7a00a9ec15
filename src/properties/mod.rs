//! What must hold for any input to each parser. `cargo test` checks it on seeded edits of the examples, and `fuzz/` on
//! whatever libFuzzer finds. An input that once broke a property stays among its examples.

pub mod act_body;
pub mod chord;
pub mod flow;
pub mod glob;
pub mod http_request;
pub mod name;
pub mod pipe;
pub mod policy;
pub mod refs;
pub mod screencast;
pub mod socks;

/// Two ways in which a socket could deliver `bytes`: one at a time, and in uneven pieces whose sizes depend on the
/// bytes.
fn deliveries(bytes: &[u8]) -> [Vec<&[u8]>; 2] {
    let mut uneven = Vec::new();
    let mut rest = bytes;
    while let Some(&first) = rest.first() {
        let length = 1 + (usize::from(first) + bytes.len()) % 23;
        uneven.extend(rest.split_off(..length.min(rest.len())));
    }
    [bytes.chunks(1).collect(), uneven]
}

/// The text before and after the first line break.
fn two_texts(input: &[u8]) -> (String, String) {
    let text = String::from_utf8_lossy(input);
    let (first, second) = text.split_once('\n').unwrap_or((&text, ""));
    (first.to_owned(), second.to_owned())
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::{Index, select};
    use proptest::test_runner::{RngSeed, TestRunner};

    /// An example with a few stretches replaced by random bytes or by pieces of other examples.
    fn edited(examples: &'static [&'static [u8]]) -> impl Strategy<Value = Vec<u8>> {
        let piece = (select(examples), any::<Index>(), 0..24_usize).prop_map(|(example, from, length)| {
            example[from.index(example.len() + 1)..].iter().copied().take(length).collect()
        });
        let edit = (any::<Index>(), 0..4_usize, prop_oneof![3 => piece, 1 => vec(any::<u8>(), 0..3)]);
        (select(examples), vec(edit, 1..4)).prop_map(|(example, edits)| {
            let mut input = example.to_vec();
            for (at, removed, inserted) in edits {
                let at = at.index(input.len() + 1);
                input.splice(at..input.len().min(at + removed), inserted);
            }
            input
        })
    }

    fn holds(check: fn(&[u8]), examples: &'static [&'static [u8]]) {
        examples.iter().for_each(|example| check(example));
        let config = ProptestConfig {
            cases: 1000,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Default::default()
        };
        let outcome = TestRunner::new(config).run(&edited(examples), |input| {
            check(&input);
            Ok(())
        });
        outcome.unwrap();
    }

    macro_rules! a_test_for_each {
        ($($parser:ident),*) => {$(
            #[test]
            fn $parser() {
                holds(super::$parser::check, super::$parser::EXAMPLES);
            }
        )*};
    }

    a_test_for_each!(act_body, chord, flow, glob, http_request, name, pipe, policy, refs, screencast, socks);
}
