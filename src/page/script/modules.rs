//! Our page scripts, and which of them a document has. Each is sent when it is first needed: all of them together would
//! hold up the first call on every document by several milliseconds.

/// One file of `js/`.
struct Module {
    /// Its path, such as `act/pointer`.
    name: &'static str,
    /// The places in `MODULES` of itself and of all that it needs.
    needs: &'static [usize],
    code: &'static str,
}

include!(concat!(env!("OUT_DIR"), "/modules.rs"));

pub struct Sent([bool; MODULES.len()]);

impl Default for Sent {
    fn default() -> Self {
        Self([false; MODULES.len()])
    }
}

impl Sent {
    /// A script that installs what `function` needs and has not been sent, which then counts as sent. It takes a name for
    /// the world's owner and the first ref number, and leaves alone any module that the same owner has installed.
    pub fn installer(&mut self, function: &str) -> Option<String> {
        let name = function.split_once('.').map_or(function, |(module, _)| module);
        let wanted = MODULES.iter().filter(|module| module.name == name || module.name == "main");
        let mut missing: Vec<usize> = wanted.flat_map(|module| module.needs).copied().collect();
        missing.retain(|&place| !std::mem::replace(&mut self.0[place], true));
        // A module stands after those that it imports.
        missing.sort_unstable();
        let code: String = missing.iter().map(|&place| MODULES[place].code).collect();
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
