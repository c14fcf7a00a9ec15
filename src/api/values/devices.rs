//! The phones, tablets and desktops that a tab can emulate.

use crate::api::{Failure, Result};
use crate::runtime::order::Order;
use crate::text::spelling::percent_alike;

/// Sizes are in CSS pixels. `devices.tsv` has a row for each, without the landscape forms.
#[derive(Clone, Debug, PartialEq)]
pub struct Device {
    pub viewport: (u32, u32),
    pub screen: (u32, u32),
    pub scale: f64,
    pub is_mobile: bool,
    pub user_agent: String,
}

const TABLE: &str = include_str!("devices.tsv");
const SUGGESTIONS: usize = 5;

impl Device {
    /// Ignores case and spacing. `browser_version` goes into the user agent of devices that run Chrome.
    pub fn named(name: &str, browser_version: &str) -> Result<Self> {
        let wanted = normalized(name);
        let (portrait, is_landscape) = wanted.strip_suffix("landscape").map_or((&*wanted, false), |rest| (rest, true));
        let row = rows().find(|row| normalized(row[0]) == portrait);
        row.and_then(|row| Self::from_row(&row, is_landscape, browser_version)).ok_or_else(|| unknown(name))
    }

    fn from_row(row: &[&str], is_landscape: bool, browser_version: &str) -> Option<Self> {
        let [_, portrait, landscape, screen, scale, user_agent] = row else { return None };
        let size = |text: &str| text.split_once('x').and_then(|(w, h)| Some((w.parse().ok()?, h.parse().ok()?)));
        let (screen_width, screen_height) = size(screen)?;
        Some(Self {
            viewport: size(if is_landscape { landscape } else { portrait })?,
            screen: if is_landscape { (screen_height, screen_width) } else { (screen_width, screen_height) },
            scale: scale.parse().ok()?,
            is_mobile: size(landscape).is_some(),
            user_agent: user_agent.replace("{version}", browser_version),
        })
    }
}

fn rows() -> impl Iterator<Item = Vec<&'static str>> {
    TABLE.lines().filter(|line| !line.starts_with('#')).map(|line| line.split('\t').collect())
}

fn normalized(name: &str) -> String {
    name.chars().filter(|c| !c.is_whitespace()).flat_map(char::to_lowercase).collect()
}

fn unknown(name: &str) -> Failure {
    let start = format!("{name:.64}");
    let mut names: Vec<_> = rows().map(|row| row[0]).collect();
    names.order_by_key(|known| std::cmp::Reverse(percent_alike(&start, known)));
    Failure::invalid(format!("there is no device \"{name}\""))
        .advice(format!("the nearest are {}; none undoes a device", names[..SUGGESTIONS].join(", ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_is_a_device() {
        for row in rows() {
            assert!(Device::named(row[0], "1").is_ok_and(|device| !device.user_agent.contains('{')), "{row:?}");
        }
    }

    #[test]
    fn names_are_forgiving_and_landscape_turns_the_screen() {
        let device = Device::named("iphone14 Landscape", "1").unwrap();
        assert_eq!((device.viewport, device.screen, device.scale), ((750, 340), (844, 390), 3.0));
        assert!(Device::named("Desktop Chrome landscape", "1").is_err());
    }

    #[test]
    fn an_unknown_name_lists_near_ones() {
        assert!(Device::named("Pixle 7", "1").unwrap_err().to_string().contains("Pixel 7"));
    }
}
