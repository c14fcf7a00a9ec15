use super::*;

fn read(text: &str) -> Result<Config> {
    let env = |name: &str| match name {
        "HOME" => Some("/home/me".to_owned()),
        "KEY" => Some("s3cret".to_owned()),
        _ => None,
    };
    Config::read(&parse_document(text)?, &env)
}

fn complaint(text: &str) -> String {
    read(text).unwrap_err().to_string()
}

#[test]
fn an_empty_file_gives_the_built_in_profiles_and_a_closed_policy() {
    let config = read(" \r\n").unwrap();
    let names: Vec<_> = config.profiles.iter().map(|profile| profile.name.as_str()).collect();
    assert_eq!(names, ["default", "user", "chrome"]);
    assert_eq!(config.profile(Some("openclaw")), config.profile(None));
    assert_eq!((config.policy.reach, config.control_port()), (Reach::Public, 18791));
}

#[test]
fn a_whole_openclaw_file_is_read_as_an_editor_saved_it() {
    let text = "\u{feff}// mine\r\n{ agents: { list: [] }, browser: { color: '#FF4500', executablePath: '~/chrome',\r\n\
        defaultProfile: 'openclaw', profiles: { openclaw: { cdpPort: 18800, color: '#FF4500' }, }, }, }\r\n";
    let config = read(text).unwrap();
    let profile = config.profile(Some("default")).unwrap();
    assert_eq!(config.warnings, [""; 0]);
    assert_eq!(profile.endpoint, Some(Endpoint::loopback(18800)));
    assert_eq!(profile.executable_path, Some("/home/me/chrome".into()));
    assert!(profile.is_managed());
}

#[test]
fn a_fault_is_named_by_its_line_or_its_key() {
    assert!(complaint("{\n browser: {\n headless true } }").contains("line 3"));
    assert!(complaint("{browser: {headless: 'no'}}").starts_with("browser.headless must be true or false"));
    assert!(complaint("{browser: {profiles: {a: {cdpPort: 70000}}}}").starts_with("browser.profiles.a.cdpPort"));
    assert!(complaint("{browser: {profiles: {'../a': {}}}}").contains("lower-case"));
    assert!(complaint("{browser: {defaultProfile: 'gone'}}").starts_with("browser.defaultProfile"));
    assert!(!complaint("{browser: {cdpUrl: 'ftp://me:hunter2@x'}}").contains("hunter2"));
}

#[test]
fn what_has_no_effect_is_warned_of() {
    let text = "{headless: true, browser: {ssrfPolicy: {blockedHostname: [], allowedHostnames: ['*']}}}";
    let warnings = read(text).unwrap().warnings.join("\n");
    for part in ["blockedHostname is not a known key", "did you mean blockedHostnames?", "\"*\"", "top level"] {
        assert!(warnings.contains(part), "{part} in {warnings}");
    }
}

#[test]
fn either_spelling_of_the_private_switch_opens_it() {
    let reach = |keys: &str| read(&format!("{{browser: {{ssrfPolicy: {{{keys}}}}}}}")).unwrap().policy.reach;
    assert_eq!(reach("dangerouslyAllowPrivateNetwork: false, allowPrivateNetwork: true"), Reach::Everywhere);
    assert_eq!(reach("allowPrivateNetwork: false"), Reach::Listed);
    assert_eq!(reach("dangerouslyAllowPrivateNetwork: null"), Reach::Public);
}

#[test]
fn each_auth_mode_finds_its_secret() {
    let auth = |keys: &str| read(&format!("{{gateway: {{auth: {{{keys}}}}}}}")).unwrap().auth;
    assert_eq!(auth("token: 't', password: 'p'"), Auth::Ready(Credential::Password("p".into())));
    assert_eq!(auth("token: '${KEY}'"), Auth::Ready(Credential::Token("s3cret".into())));
    assert_eq!(auth("token: {source: 'env', id: 'KEY'}"), Auth::Ready(Credential::Token("s3cret".into())));
    assert_eq!(auth("mode: 'none'"), Auth::Missing { key: "token" });
    assert_eq!(auth("mode: 'trusted-proxy'"), Auth::Missing { key: "password" });
    assert!(matches!(auth("mode: 'password'"), Auth::Unavailable(_)));
    assert!(matches!(auth("token: '${UNSET}'"), Auth::Unavailable(_)));
}

#[test]
fn an_endpoint_prints_without_its_secrets() {
    for (url, shown) in [
        ("http://127.0.0.1:9222", "http://127.0.0.1:9222"),
        ("wss://me:hunter2@grid.example/chromium?token=hunter2", "wss://grid.example/chromium?***"),
        ("ws://[::1]:9/devtools/browser/0b9f-41", "ws://[::1]:9/devtools/browser/***"),
    ] {
        assert_eq!(Endpoint::parse(url).unwrap().to_string(), shown);
    }
}

#[test]
fn only_a_plain_loopback_port_can_be_launched_on() {
    let is_managed = |url: &str| read(&format!("{{browser: {{cdpUrl: '{url}'}}}}")).unwrap().profiles[0].is_managed();
    assert!(is_managed("http://localhost:9222"));
    for url in ["http://grid.example:9222", "ws://localhost:3000", "http://localhost:3000?token=x"] {
        assert!(!is_managed(url), "{url}");
    }
}
