//! Files as people save them, and edits that keep them.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::path::Path;

use crate::support::*;

type Saver = fn(&str) -> Vec<u8>;

const SAVERS: [Saver; 5] = [
    |text| text.into(),
    |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
    |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect(),
    |text| format!("\u{feff}```\n{text}\n```").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    |text| format!("\n```json5\n{text}\n```\n").into(),
];

const CONFIG: &str = "// Fråga Ada
{
\tchat: { group: 120363041234567890123, mask: 0xFF, hello: 'a\tb' },

\tbrowser: {
\t\theadless: true, // no screen
\t\tssrfPolicy: { allowedHostnames: ['a.test'] },
\t\tprofiles: {
\t\t\t// old: {},
\t\t\twork: {},
\t\t},
\t},
}";

fn mode_of(path: &Path) -> u32 {
    path.metadata().unwrap().mode() & 0o777
}

/// Replaces a file in one step.
fn put(home: &Home, name: &str, text: &str) {
    fs::write(home.path.join("draft"), text).unwrap();
    fs::rename(home.path.join("draft"), home.path.join(name)).unwrap();
}

#[test]
fn an_edit_changes_one_entry_however_the_config_was_saved() {
    let home = Home::new(json!({}));
    for saved in SAVERS {
        fs::write(home.config_path(), saved(CONFIG)).unwrap();
        home.cli(&["allow", "localhost"]);
        let allowed = CONFIG.replace("'a.test'", "'a.test', \"localhost\"");
        assert_eq!(fs::read(home.config_path()).unwrap(), saved(&allowed));
        home.cli(&["create-profile", "--name", "play"]);
        home.cli(&["delete-profile", "--name", "work"]);
        assert_eq!(fs::read(home.config_path()).unwrap(), saved(&allowed.replace("work: {}", "\"play\": {}")));
    }
}

#[test]
fn an_edit_keeps_links_mode_owner_and_backups_and_a_secret_closes_the_file() {
    let home = Home::new(json!({}));
    let (real, twin) = (home.path.join("dotfile"), home.path.join("twin"));
    put(&home, "dotfile", CONFIG);
    put(&home, "config.json.bak", "mine");
    fs::remove_file(home.config_path()).unwrap();
    symlink("dotfile", home.config_path()).unwrap();
    fs::set_permissions(&real, Permissions::from_mode(0o664)).unwrap();
    // Only root can give a file away.
    chown(&real, Some(4321), Some(4321)).ok();
    let owner = || real.metadata().map(|file| (file.uid(), file.gid())).unwrap();
    let before = owner();

    home.cli(&["allow", "localhost"]);
    fs::hard_link(&real, &twin).unwrap();
    home.cli(&["create-profile", "--name", "plain", "--cdp-url", "http://localhost:9"]);
    assert_eq!((mode_of(&real), owner(), home.config_path().is_symlink()), (0o664, before, true));
    assert!(fs::read_to_string(&twin).unwrap().contains("plain"));
    home.cli(&["create-profile", "--name", "keyed", "--cdp-url", "ws://localhost:9?token=s3cret"]);
    assert_eq!(mode_of(&real), 0o600);

    home.cli(&["shutdown"]);
    fs::remove_file(twin).unwrap();
    fs::set_permissions(&real, Permissions::from_mode(0o644)).unwrap();
    let daemon = Daemon::start(home);
    let text = fs::read_to_string(&real).unwrap();
    assert!(text.contains("\"token\": \"") && text.starts_with("// Fråga Ada"), "{text}");
    assert_eq!((mode_of(&real), owner()), (0o600, before));
    assert_eq!(fs::read_to_string(daemon.home.path.join("config.json.bak")).unwrap(), "mine");
}

#[test]
fn a_rule_that_cannot_be_read_stops_every_page_and_is_named() {
    let f = Fixture::with_config(json!({}));
    let (tab, url) = (f.open("<p>Open already"), f.site.cross_site(&f.site.page_at("/kept-out", "")));
    f.home().configure(json!({ "browser": { "ssrfPolicy": { "blockedHosts": ["localhost"] } } }));
    assert!(f.api.request("POST", "/tabs/open", json!({ "url": url })).error(500).contains("blockedHosts"));
    assert!(tab.request("GET", "/snapshot", json!({})).error(500).contains("blockedHostnames?"));
    let (status, doctor) = (f.try_cli(&["status"]), f.try_cli(&["doctor"]));
    assert!(status.code == Some(0) && status.stderr.contains("blockedHosts"), "{status:?}");
    assert!(doctor.stdout.lines().any(|line| line.starts_with("FAIL config") && line.contains("blockedHosts")));
    f.cli(&["allow", "a.test"]);
    f.cli(&["stop"]);
    assert_eq!(f.try_cli(&["start"]).code, Some(1));
    assert!(f.site.requests("/kept-out").is_empty());
    f.home().configure(json!({}));
    f.api.open(&url);
}

#[test]
fn an_included_file_counts_and_is_watched_but_never_edited() {
    let f = Fixture::with_config(json!({ "browser": { "$include": "browser.json5" } }));
    let open = || f.api.request("POST", "/tabs/open", json!({ "url": f.site.cross_site(&f.site.page("")) }));
    assert!(open().error(500).contains("browser.json5"));
    let included = "{ profiles: { shared: {} }, ssrfPolicy: { blockedHostnames: { $include: 'hosts.json' } } }";
    put(f.home(), "browser.json5", included);
    put(f.home(), "hosts.json", "['localhost']");
    assert!(open().error(400).contains("blockedHostnames"));
    put(f.home(), "hosts.json", "['a.test']");
    open().ok();

    let data = f.home().path.join("browser/shared/user-data");
    fs::create_dir_all(&data).unwrap();
    assert!(f.try_cli(&["delete-profile", "--name", "shared"]).stderr.contains("$include"));
    f.cli(&["create-profile", "--name", "own"]);
    let listed = f.cli(&["profiles"]);
    assert!(listed.contains("own") && listed.contains("shared") && data.exists(), "{listed}");
    assert_eq!(fs::read_to_string(f.home().path.join("browser.json5")).unwrap(), included);
}

#[test]
fn a_link_to_a_missing_config_is_not_an_empty_config() {
    let home = Home::new(json!({}));
    fs::remove_file(home.config_path()).unwrap();
    symlink("unmounted/config.json", home.config_path()).unwrap();
    assert!(home.try_cli(&["allow", "localhost"]).stderr.contains("link to a file that is missing"));
    assert!(home.config_path().is_symlink());
}

#[test]
fn fields_arrive_unchanged_however_they_were_saved() {
    let f = Fixture::shared();
    let tab = f.open("<input aria-label=Town><input aria-label=Account>");
    let (town, account) = (tab.ref_of("Town"), tab.ref_of("Account"));
    let path = f.home().path.join("fields.json");
    for (round, saved) in SAVERS.into_iter().enumerate() {
        let (text, digits) = (format!("Växjö /* {round} */ // ```,]"), format!("12036304123456789012{round}"));
        let bytes = saved(&format!(
            "// The address\n[\n  {{ ref: '{town}', value: \"{text}\" }},\n  {{ \"ref\": \"{account}\", \"value\": {digits}, }},\n]"
        ));
        fs::write(&path, &bytes).unwrap();
        let source = if round % 2 == 0 { "-" } else { path.to_str().unwrap() };
        let outcome = f.home().try_cli_with_input(&["fill", "--fields-file", source, "--target-id", &tab.id], &bytes);
        assert_eq!(outcome.code, Some(0), "{outcome:?}");
        assert_eq!(tab.eval("[...document.querySelectorAll('input')].map((it) => it.value)"), json!([text, digits]));
    }
    let latin_1 = f.home().try_cli_with_input(&["batch", "--actions-file", "-"], b"[\n{\"text\": \"V\xe4xj\xf6\"}]");
    assert!(latin_1.stderr.contains("line 2 is not UTF-8"), "{latin_1:?}");
}
