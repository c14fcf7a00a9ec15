//! Our page scripts, and which of them a document has. Each is sent when it is first needed, because sending them all
//! would delay the first call in every document by several milliseconds.

use std::sync::OnceLock;

use crate::formats::packed::Packed;
use crate::runtime::order::Order;

/// One file of `js/`.
struct Module {
    /// Its path, such as `act/pointer`.
    name: &'static str,
    /// The indexes in `MODULES` of this module and of all its dependencies.
    needs: &'static [usize],
    code: Packed,
}

include!(concat!(env!("OUT_DIR"), "/modules.rs"));

/// A module is inflated once, when the first document needs it.
fn code_of(place: usize) -> &'static str {
    static INFLATED: [OnceLock<String>; MODULES.len()] = [const { OnceLock::new() }; MODULES.len()];
    INFLATED[place].get_or_init(|| MODULES[place].code.text())
}

pub struct Sent([bool; MODULES.len()]);

impl Default for Sent {
    fn default() -> Self {
        Self([false; MODULES.len()])
    }
}

impl Sent {
    /// Returns a script that installs the modules which `function` still needs, and marks them as sent. The script
    /// takes the world's owner and first ref number, and skips any module that the same owner has already installed.
    pub fn installer(&mut self, function: &str) -> Option<String> {
        let name = function.split_once('.').map_or(function, |(module, _)| module);
        let wanted = MODULES.iter().filter(|module| module.name == name || module.name == "main");
        let mut missing: Vec<usize> = wanted.flat_map(|module| module.needs).copied().collect();
        missing.retain(|&place| !std::mem::replace(&mut self.0[place], true));
        // `MODULES` lists each module after those that it imports.
        missing.order();
        let code: String = missing.into_iter().map(code_of).collect();
        (!code.is_empty()).then(|| format!("{OPENING}{code}{CLOSING}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_module_is_sent_once_and_only_when_it_is_needed() {
        let defines = |script: &str, name: &str| script.contains(&format!("$modules[{name:?}] ??="));
        let mut sent = Sent::default();
        let first = sent.installer("storage.read").unwrap();
        assert!(defines(&first, "main") && defines(&first, "storage") && !defines(&first, "read/markdown"));
        assert_eq!(sent.installer("storage.write"), None);
        let second = sent.installer("read/text.text").unwrap();
        assert!(defines(&second, "read/markdown") && !defines(&second, "main"));
    }
}
