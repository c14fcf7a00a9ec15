use super::*;
use crate::policy::HostAccess;

fn read(text: &str) -> Result<Config> {
    let env = |name: &str| match name {
        "HOME" => Some("/home/me".to_owned()),
        "KEY" => Some("s3cret".to_owned()),
        _ => None,
    };
    Config::read(&parse_document(text)?, &env)
}

fn error_text(text: &str) -> String {
    read(text).unwrap_err().to_string()
}

#[test]
fn an_empty_file_gives_the_built_in_profiles_and_a_closed_policy() {
    let config = read(" \r\n").unwrap();
    let names: Vec<_> = config.profiles.iter().map(|profile| profile.name.as_str()).collect();
    assert_eq!(names, ["default", "user", "chrome"]);
    assert_eq!(config.profile(Some("openclaw")), config.profile(None));
    assert_eq!((config.policy.reach, config.control_port()), (HostAccess::Public, 18791));
}

#[test]
fn a_whole_openclaw_file_is_read_as_an_editor_saved_it() {
    let text = "\u{feff}// mine\r\n{ agents: { list: [] }, browser: { color: '#FF4500', executablePath: '~/chrome',\r\n\
        defaultProfile: 'openclaw', profiles: { openclaw: { cdpPort: 18800, color: '#FF4500' }, }, }, }\r\n";
    let config = read(text).unwrap();
    let profile = config.profile(Some("default")).unwrap();
    assert_eq!(config.warnings, []);
    assert_eq!(profile.endpoint, Some(Endpoint::loopback(18800)));
    assert_eq!(profile.executable_path, Some("/home/me/chrome".into()));
    assert!(profile.is_managed());
}

#[test]
fn a_fault_is_named_by_its_line_or_its_key() {
    assert!(error_text("{\n browser: {\n headless true } }").contains("line 3"));
    assert!(error_text("{browser: {headless: 'no'}}").starts_with("browser.headless must be true or false"));
    assert!(error_text("{browser: {profiles: {a: {cdpPort: 70000}}}}").starts_with("browser.profiles.a.cdpPort"));
    assert!(error_text("{browser: {profiles: {'../a': {}}}}").contains("lower-case"));
    assert!(error_text("{browser: {defaultProfile: 'gone'}}").starts_with("browser.defaultProfile"));
    assert!(!error_text("{browser: {cdpUrl: 'ftp://me:hunter2@x'}}").contains("hunter2"));
}

#[test]
fn what_has_no_effect_is_warned_of() {
    let text = "{headless: true, browser: {ssrfPolicy: {blockedHostname: [], allowedHostnames: ['*']}}}";
    let warnings = read(text).unwrap().warnings.iter().map(|warning| format!("{warning}\n")).collect::<String>();
    for part in ["blockedHostname is not a known key", "did you mean blockedHostnames?", "\"*\"", "top level"] {
        assert!(warnings.contains(part), "{part} in {warnings}");
    }
}

#[test]
fn a_rule_that_would_be_passed_over_is_a_fault_that_names_it() {
    for (text, named) in [
        ("browser: {ssrfPolicy: {blockedHostname: ['a']}}", "did you mean browser.ssrfPolicy.blockedHostnames?"),
        ("browser: {ssrfPolicy: {deny: ['a']}}", "ssrfPolicy.deny"),
        ("browser: {ssrfPolicy: {disallowedHostnames: ['a']}}", "disallowedHostnames"),
        ("browser: {ssrfPolicy: {hostnameBlocklist: ['a']}}", "hostnameBlocklist"),
        ("browser: {ssrfPolicy: {dangerouslyAllowPrivateNetworks: false}}", "Networks"),
        ("browser: {ssrfPolicy: {blockedHostnames: ['10.0.0.0/8']}}", "matches nothing"),
        ("browser: {ssrfPolicy: {blockedHostnames: ['a.test, b.test']}}", "matches nothing"),
        ("browser: {ssrfPolicy: {blockedHostnames: ['${UNSET}']}}", "UNSET, which is not set"),
        ("browser: {ssrfPolicy: {blockedHostnames: ['a'], blockedHostnames: ['b']}}", "twice"),
        ("browser: {ssrfPolicy: {blockedHostnames: ['a']}, ssrfPolicy: {}}", "ssrfPolicy is there twice"),
        ("browser: {evaluateEnabled: false}, browser: {}", "browser is there twice"),
        ("browser: {$include: 'a'}, browser: {}", "twice"),
        ("browser: {enabled: false, enabled: true}", "twice"),
        ("browser: {profiles: {a: {evaluateEnabled: false}}}", "profiles.a.evaluateEnabled"),
        ("browser: {srfPolicy: {deny: ['a']}}", "did you mean browser.ssrfPolicy?"),
        ("browser: {SSRF_policy: {blockedHostnames: ['a']}}", "SSRF_policy"),
        ("browser: {security: {network: {blockedHostnames: ['a']}}}", "browser.security"),
        ("browser: {blockedHosts: ['a']}", "browser.blockedHosts"),
        ("browser: {evalEnabled: false}", "evalEnabled"),
        ("browser: {enableEvaluate: false}", "enableEvaluate"),
        ("browser: {evaluate: false}", "evaluate"),
        ("browser: {enbaled: false}", "did you mean browser.enabled?"),
        ("browser: {include: 'policy.json'}", "did you mean $include?"),
        ("broswer: {enabled: false}", "did you mean browser?"),
        ("Browser: {ssrfPolicy: {allowPrivateNetwork: false}}", "Browser"),
        ("ssrfPolicy: {blockedHostnames: ['a']}", "did you mean browser.ssrfPolicy?"),
        ("'browser.ssrfPolicy.blockedHostnames': ['a']", "browser.ssrfPolicy.blockedHostnames is not"),
        ("evaluateEnabled: false", "did you mean browser.evaluateEnabled?"),
        ("gateway: {browser: {evaluateEnabled: false}}", "gateway.browser"),
    ] {
        let config = read(&format!("{{{text}}}")).unwrap();
        assert!(config.require_enabled().is_err_and(|fault| fault.to_string().contains(named)), "{text}: {config:?}");
        assert!(config.warnings[0].to_string().contains(named), "{text}");
    }
}

#[test]
fn a_key_that_is_a_fault_gets_no_second_warning() {
    for text in
        ["{evaluateEnabled: false}", "{browser: {blockedHosts: ['a']}}", "{browser: {ssrfPolicy: {deny: ['a']}}}"]
    {
        assert_eq!(read(text).unwrap().warnings.len(), 1, "{text}");
    }
}

#[test]
fn several_faults_make_one_failure_that_has_every_remedy() {
    let config = read("{browser: {ssrfPolicy: {blockedHostnames: ['*']}, enbaled: false}}").unwrap();
    assert_eq!(
        config.require_enabled().unwrap_err().to_string(),
        "no page can be used until the config is corrected: browser.ssrfPolicy.blockedHostnames: \"*\" matches nothing; \
         write a host or *.domain. browser.enbaled is not a known key there, and may hold a rule; did you mean \
         browser.enabled?"
    );
}

#[test]
fn an_unknown_key_that_holds_no_rule_stops_nothing() {
    for text in [
        "browser: {ssrfPolicy: {'//': 'see a.test', note: 'x', $comment: 'x', _blockedHostnames: ['a'], later: null}}",
        "browser: {ssrfPolicy: {allowedHostname: ['a'], allowedHostnames: ['*', '${UNSET}'], allowPrivateNetworks: true}}",
        "browser: {ssrfPolicy: {allowedHostnames: ['a'], allowedHostnames: ['b']}, headless: true, headless: false}",
        "browser: {evaluateEnabled: false, evaluateEnabled: false, enable: true, future: {enabled: false}, hedless: false}",
        "browser: {videoEnabled: false, dmPolicy: 'open', retryPolicy: {times: 3}}",
        "browser: {tabCleanup: {enabled: false}, allowedHostnames: ['a'], controlUrl: 'x', relayBindHost: 'x'}",
        "browser: {profiles: {blocked: {}, include: {}, 'ssrf-policy': {color: 'x'}}}",
        "ssrfPolicy: {allowedHostnames: ['a']}, browsers: {headless: true}, a: 1, a: 2, $schema: 'x'",
        "tools: {web: {fetch: {ssrfPolicy: {blockedHostnames: ['a']}}}}, broadcast: {enabled: false}, cron: {enabled: false}",
        "gateway: {mode: 'local', bind: 'lan', controlUi: {enabled: false}, trustedProxies: ['a'], allowRealIpFallback: false}",
    ] {
        assert_eq!(read(&format!("{{{text}}}")).unwrap().faults, [], "{text}");
    }
}

#[test]
fn a_variable_in_an_entry_is_filled_in() {
    let policy =
        |entry: &str| read(&format!("{{browser: {{ssrfPolicy: {{blockedHostnames: ['{entry}']}}}}}}")).unwrap();
    assert_eq!(policy("${KEY}.test"), policy("s3cret.test"));
}

#[test]
fn includes_are_merged_in_order_and_only_in_our_sections() {
    let follow = |text: &str| {
        let mut load = |_: &std::path::Path, name: &str| match name {
            "a" => {
                Ok((name.into(), "{browser: {headless: true, extraArgs: ['a']}, agents: {$include: 'gone'}}".into()))
            }
            "b" => Ok((name.into(), "{browser: {headless: false, extraArgs: {$include: 'list'}}}".into())),
            "list" => Ok((name.into(), "['b']".into())),
            "slip" => Ok((name.into(), "{blockedHostnames: ['a'], blockedHostnames: []}".into())),
            "loop" => Ok((name.into(), "{$include: ['loop', 'loop']}".into())),
            _ => Err(Failure::config("no such file")),
        };
        let (document, missing) = follow_includes(parse_document(text).unwrap(), "config".as_ref(), &mut load);
        Config::read_with_missing_includes(&document, missing, &|_| None).unwrap()
    };
    let config = follow("{browser: {extraArgs: ['c']}, $include: ['a', 'b']}");
    assert_eq!((config.headless, config.extra_args.concat(), config.warnings), (Some(false), "abc".into(), vec![]));
    for (text, named) in [
        ("{$include: 'loop'}", "includes itself"),
        ("{$include: 'list'}", "one object"),
        ("{browser: {$include: 7}}", "a file's name"),
        ("{browser: {ssrfPolicy: {$include: 'slip'}}}", "twice"),
        ("{browser: {ssrfPolicy: {$include: 'list', blockedHostnames: []}}}", "must name an object"),
    ] {
        assert!(follow(text).faults[0].to_string().contains(named), "{text}");
    }
    assert!(matches!(follow("{gateway: {$include: 'gone'}}").auth, Auth::Unavailable(_)));
}

#[test]
fn endless_nesting_is_refused() {
    assert!(error_text(&"[".repeat(100_000)).contains("nested"));
}

#[test]
fn either_spelling_of_the_private_switch_opens_it() {
    let reach = |keys: &str| read(&format!("{{browser: {{ssrfPolicy: {{{keys}}}}}}}")).unwrap().policy.reach;
    assert_eq!(reach("dangerouslyAllowPrivateNetwork: false, allowPrivateNetwork: true"), HostAccess::Everywhere);
    assert_eq!(reach("allowPrivateNetwork: false"), HostAccess::Listed);
    assert_eq!(reach("dangerouslyAllowPrivateNetwork: null"), HostAccess::Public);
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
