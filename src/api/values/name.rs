//! How an element is named in the snapshot's own words: `[ROLE] "TEXT" [in [ROLE] "TEXT"]... [nth N]`.

use std::fmt;
use std::num::NonZeroU32;

use crate::api::Ref;
use crate::text::quote::quoted;

pub const MOST_BYTES: usize = 2000;
pub const MOST_PLACES: usize = 8;

/// The roles that a snapshot prints.
const ROLES: &str = "alert alertdialog application article audio banner blockquote button canvas caption cell checkbox \
    code columnheader combobox complementary contentinfo definition deletion dialog document emphasis feed figure form \
    generic grid gridcell group heading iframe img insertion link list listbox listitem log main mark marquee math menu \
    menubar menuitem menuitemcheckbox menuitemradio meter navigation note option paragraph pdf progressbar radio \
    radiogroup region row rowheader scrollbar search searchbox separator slider spinbutton status strong subscript \
    superscript switch tab table tablist tabpanel term text textbox time timer toolbar tooltip tree treegrid treeitem video";

/// An element, by what a person would call it.
#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub(crate) own: Part,
    /// What follows each `in`, from the innermost outwards.
    pub(crate) places: Vec<Place>,
    pub(crate) nth: Option<NonZeroU32>,
}

/// What follows an `in`.
#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    Words(Part),
    /// A row or the like that has no words of its own.
    Ref(Ref),
}

/// `[ROLE] "TEXT"`.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub role: Option<&'static str>,
    /// The literal stretches of TEXT. A `*` stands between each two.
    pub stretches: Vec<String>,
}

impl Part {
    pub fn literal(role: Option<&'static str>, text: &str) -> Self {
        Self { role, stretches: vec![text.to_owned()] }
    }

    /// Any element of the role.
    pub fn any(role: &'static str) -> Self {
        Self { role: Some(role), stretches: vec![String::new(); 2] }
    }

    pub fn is_any_text(&self) -> bool {
        self.stretches.len() > 1 && self.stretches.iter().all(String::is_empty)
    }

    /// TEXT as it was typed, with its stars.
    pub fn text(&self) -> String {
        self.stretches.join("*")
    }
}

pub fn known_role(word: &str) -> Option<&'static str> {
    ROLES.split(' ').find(|role| *role == word)
}

impl From<Part> for Name {
    fn from(own: Part) -> Self {
        Self { own, places: Vec::new(), nth: None }
    }
}

impl Name {
    /// Every TEXT has to be in quotes. An error completes "ref ...".
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        check_length(text)?;
        let mut rest = text.trim();
        let own = part(&mut rest)?;
        Self::from(own).followed_by(rest)
    }

    /// As `parse`, but the first TEXT may be bare words, as in `Save` or `Edit in "Ada"`.
    pub(crate) fn parse_typed(text: &str) -> Result<Self, String> {
        check_length(text)?;
        let text = text.trim();
        if starts_quoted(text) {
            return Self::parse(text);
        }
        let starts_place = |place: &str| starts_quoted(place) || ref_at(place).is_some();
        let starts_tail = |before: &str, rest: &str| match word(rest) {
            ("in", _) if is_only_a_role(before) || before == "button" => true,
            ("in", place) => starts_place(place),
            ("nth", number) => !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit()),
            _ => false,
        };
        let end =
            text.match_indices(' ').map(|(at, _)| at).find(|at| starts_tail(&text[..*at], text[*at..].trim_start()));
        let (words, rest) = text.split_at(end.unwrap_or(text.len()));
        let own = match known_role(words.trim()).filter(|role| end.is_some() || is_only_a_role(role)) {
            Some(role) => Part::any(role),
            None => Part { role: None, stretches: bare_stretches(words.trim()) },
        };
        Self::from(own).followed_by(rest.trim_start())
    }

    fn followed_by(mut self, mut rest: &str) -> Result<Self, String> {
        while let ("in", after) = word(rest) {
            rest = after;
            self.places.push(match ref_at(rest) {
                Some(reference) => {
                    rest = word(rest).1;
                    Place::Ref(reference)
                }
                None => Place::Words(part(&mut rest)?),
            });
        }
        if let ("nth", after) = word(rest) {
            let (number, after) = word(after);
            let number = number.parse().ok().filter(|_| !number.starts_with('+'));
            (self.nth, rest) = (Some(number.ok_or("needs a number from 1 after nth")?), after);
        }
        if !rest.is_empty() {
            return Err(format!(r#"has {} where only in "TEXT" or nth N can follow"#, quoted(&format!("{rest:.30}"))));
        }
        self.checked()
    }

    /// Changes each literal stretch. What it puts in stays plain text.
    pub(crate) fn map_text(mut self, change: impl Fn(&str) -> String) -> Result<Self, String> {
        let places =
            self.places.iter_mut().filter_map(|place| if let Place::Words(part) = place { Some(part) } else { None });
        let parts = [&mut self.own].into_iter().chain(places);
        parts.flat_map(|part| &mut part.stretches).for_each(|stretch| *stretch = change(stretch));
        self.checked()
    }

    /// Such a name lasts no longer than its ref.
    pub(crate) fn has_ref(&self) -> bool {
        self.places.iter().any(|place| matches!(place, Place::Ref(_)))
    }

    fn checked(self) -> Result<Self, String> {
        let is_blank = |part: &Part| part.stretches.len() == 1 && part.stretches[0].trim().is_empty();
        if self.places.len() > MOST_PLACES {
            return Err(format!("can have in at most {MOST_PLACES} times"));
        }
        if is_blank(&self.own) || self.places.iter().any(|place| matches!(place, Place::Words(part) if is_blank(part)))
        {
            return Err(r#"has a blank TEXT; "*" stands for any"#.to_owned());
        }
        check_length(&self.to_string()).map(|()| self)
    }
}

fn check_length(text: &str) -> Result<(), String> {
    if text.len() <= MOST_BYTES { Ok(()) } else { Err(format!("is longer than {MOST_BYTES} bytes")) }
}

/// Nobody labels a control with these words, unlike `search` or `menu`.
fn is_only_a_role(word: &str) -> bool {
    matches!(word, "textbox" | "searchbox" | "combobox" | "listbox" | "spinbutton" | "checkbox" | "radiogroup")
        || matches!(word, "dialog" | "alertdialog" | "tablist" | "tabpanel" | "listitem" | "iframe" | "slider")
}

/// A bare number is no ref here, as in `Sold in 2024`.
fn ref_at(text: &str) -> Option<Ref> {
    Some(word(text).0).filter(|word| word.starts_with(['e', 'f']))?.parse().ok()
}

/// Whether it starts as `"TEXT"` or `ROLE "TEXT"` does.
fn starts_quoted(text: &str) -> bool {
    let (first, rest) = word(text);
    rest.starts_with('"') && (first.is_empty() || known_role(first).is_some())
}

/// The first word, which a space or a quote ends, and what follows it.
fn word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_at(text.find(|c: char| c.is_whitespace() || c == '"').unwrap_or(text.len()));
    (word, rest.trim_start())
}

fn part(rest: &mut &str) -> Result<Part, String> {
    let (first, after) = word(rest);
    let role = known_role(first);
    if role.is_none() && !first.is_empty() {
        return Err(format!("has {} where a role or a TEXT in double quotes belongs", quoted(&format!("{first:.30}"))));
    }
    let Some(inside) = after.strip_prefix('"') else {
        *rest = after;
        return role.map(Part::any).ok_or_else(|| "ends where a TEXT in double quotes belongs".to_owned());
    };
    let (stretches, after) = quoted_stretches(inside).ok_or("has a double quote that is not closed")?;
    *rest = after.trim_start();
    Ok(Part { role, stretches })
}

/// Reads up to the closing quote. It takes the escapes that a snapshot prints, and any other backslash is itself.
fn quoted_stretches(mut rest: &str) -> Option<(Vec<String>, &str)> {
    let (mut stretches, mut stretch) = (Vec::new(), String::new());
    loop {
        let letter = rest.chars().next()?;
        rest = &rest[letter.len_utf8()..];
        match letter {
            '"' => return Some((stretches.into_iter().chain([stretch]).collect(), rest)),
            '*' => stretches.push(std::mem::take(&mut stretch)),
            '\\' => {
                let (meant, length) = escape(rest).unwrap_or(('\\', 0));
                stretch.push(meant);
                rest = &rest[length..];
            }
            _ => stretch.push(letter),
        }
    }
}

/// The character that follows a backslash, and how many bytes spell it.
fn escape(after: &str) -> Option<(char, usize)> {
    match after.chars().next()? {
        letter @ ('"' | '*' | '\\') => Some((letter, 1)),
        'n' => Some(('\n', 1)),
        't' => Some(('\t', 1)),
        'u' => {
            let digits = after.get(1..5).filter(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
            Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, 5))
        }
        _ => None,
    }
}

/// Bare words have only two escapes, so that a path such as `C:\new` is itself.
fn bare_stretches(words: &str) -> Vec<String> {
    let mut stretches: Vec<String> = Vec::new();
    for piece in words.replace("\\\"", "\"").split('*') {
        match stretches.last_mut().filter(|last| last.ends_with('\\')) {
            Some(last) => {
                last.pop();
                last.extend(["*", piece]);
            }
            None => stretches.push(piece.to_owned()),
        }
    }
    stretches
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let escaped = |stretch: &String| {
            let whole = quoted(stretch);
            whole[1..whole.len() - 1].replace('*', "\\*")
        };
        self.role.iter().try_for_each(|role| write!(f, "{role} "))?;
        write!(f, "\"{}\"", self.stretches.iter().map(escaped).collect::<Vec<_>>().join("*"))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Words(part @ Part { role: Some(role), .. }) if *part == Part::any(role) => role.fmt(f),
            Self::Words(part) => part.fmt(f),
            Self::Ref(reference) => reference.fmt(f),
        }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.own.role.filter(|role| {
            self.own == Part::any(role) && is_only_a_role(role) && (self.nth.is_some() || !self.places.is_empty())
        }) {
            Some(role) => role.fmt(f)?,
            None => self.own.fmt(f)?,
        }
        self.places.iter().try_for_each(|place| write!(f, " in {place}"))?;
        self.nth.iter().try_for_each(|nth| write!(f, " nth {nth}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_people_type_is_given_its_quotes() {
        for (typed, whole) in [
            ("Save", r#""Save""#),
            ("  Next step ", r#""Next step""#),
            ("dialog", r#"dialog "*""#),
            ("search", r#""search""#),
            ("Sold in 2024", r#""Sold in 2024""#),
            ("textbox in e12 nth 2", "textbox in e12 nth 2"),
            ("Open in dialog", r#""Open in dialog""#),
            ("textbox in dialog", "textbox in dialog"),
            ("Sign in now", r#""Sign in now""#),
            (r#"Say "hi""#, r#""Say \"hi\"""#),
            (r#"Edit in row "Ada" nth 2"#, r#""Edit" in row "Ada" nth 2"#),
            (r#"checkbox in "Ada""#, r#"checkbox in "Ada""#),
            ("textbox nth 2", "textbox nth 2"),
            (r#"button"OK"in dialog"#, r#"button "OK" in dialog"#),
            (r"C:\new 2\*3*", r#""C:\\new 2\*3*""#),
            (r#"link "a\u003db\q""#, r#"link "a=b\\q""#),
        ] {
            assert_eq!(Name::parse_typed(typed).map(|name| name.to_string()).as_deref(), Ok(whole));
        }
    }

    #[test]
    fn a_mistake_is_named() {
        let deep = format!(r#""a"{}"#, r#" in "b""#.repeat(MOST_PLACES + 1));
        for (text, cause) in [
            (r#"button "Save"#, "not closed"),
            (r#""Save" now"#, r#""now" where only in"#),
            (r#""Save" in Billing"#, r#""Billing" where a role"#),
            (r#""Save" in"#, "ends where"),
            (r#""Save" nth 0"#, "from 1"),
            (r#"button " ""#, "blank"),
            (&deep, "at most 8"),
            (&"x".repeat(MOST_BYTES + 1), "longer than"),
        ] {
            assert!(Name::parse_typed(text).is_err_and(|error| error.contains(cause)), "{text}");
        }
    }
}
