//! Runs the properties in `src/properties/` under libFuzzer.

/// Makes a fuzz target of the module with this name.
#[macro_export]
macro_rules! target {
    ($parser:ident) => {
        use tabhand::properties::$parser::{EXAMPLES, check};

        libfuzzer_sys::fuzz_target!(|input: &[u8]| check(input));
        libfuzzer_sys::fuzz_mutator!(|input: &mut [u8], size: usize, max_size: usize, seed: u32| {
            $crate::mutate(EXAMPLES, input, size, max_size, seed as usize)
        });
    };
}

/// libFuzzer's own mutation, now and then replaced by an example, so that a run needs no seed corpus.
pub fn mutate(examples: &[&[u8]], input: &mut [u8], size: usize, max_size: usize, seed: usize) -> usize {
    const ONE_IN: usize = 100;
    let example = examples[seed / ONE_IN % examples.len()];
    if !seed.is_multiple_of(ONE_IN) || example.len() > max_size {
        return libfuzzer_sys::fuzzer_mutate(input, size, max_size);
    }
    input[..example.len()].copy_from_slice(example);
    example.len()
}
