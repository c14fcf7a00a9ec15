//! Something dies: its calls fail, the next ones work, and nothing is left behind or lost.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;
use std::thread;

use crate::support::*;

fn browser_pid(api: &Api) -> i32 {
    api.get("/", json!({}))["pid"].as_i64().expect("a running browser") as i32
}

fn signal(pid: i32, signal: i32) -> bool {
    // SAFETY: takes only numbers.
    unsafe { libc::kill(pid, signal) == 0 }
}

fn kill_renderers(api: &Api) {
    let group = browser_pid(api).to_string();
    let processes = Command::new("ps").args(["-Aww", "-o", "pid=,pgid=,args="]).output().unwrap().stdout;
    for line in String::from_utf8_lossy(&processes).lines().filter(|line| line.contains("--type=renderer")) {
        if let [pid, its_group, ..] = line.split_whitespace().collect::<Vec<_>>()[..]
            && its_group == group
        {
            signal(pid.parse().unwrap(), libc::SIGKILL);
        }
    }
}

/// A container's first process may never reap an orphan, so a zombie counts as gone.
fn is_alive(pid: i32) -> bool {
    signal(pid, 0) && !fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| stat.contains(") Z "))
}

#[test]
fn logins_outlive_the_browser_and_the_daemon_and_no_browser_outlives_the_daemon() {
    let (mut daemon, site) = (Daemon::start(Home::new(json!({})).with_env("TABHAND_LOG", "debug")), Site::start());
    let url = site.page("<input aria-label=Key>");
    let login = |api: &Api| api.open(&url).eval("[document.cookie, localStorage.login]");
    let tab = daemon.api.open(&url);
    tab.eval("document.cookie = 'login=hunter2; max-age=3600', localStorage.login = 'hunter2'");
    tab.act("type", json!({ "ref": tab.ref_of("Key"), "text": "hunter2" }));
    let first = browser_pid(&daemon.api);
    daemon.restart();
    assert!(!is_alive(first));
    assert_eq!(login(&daemon.api), json!(["login=hunter2", "hunter2"]));

    let (tab, second) = (daemon.api.open(&url), browser_pid(&daemon.api));
    let waiting =
        thread::spawn(move || tab.try_act("evaluate", json!({ "fn": "report(); await new Promise(() => {})" })));
    site.wait_for_reports(1);
    signal(second, libc::SIGKILL);
    assert!(!waiting.join().unwrap().error(500).contains("timed out"));
    // As a replaced container leaves it.
    let lock = daemon.home.path.join("browser/default/user-data/SingletonLock");
    fs::remove_file(&lock).ok();
    symlink("another-host-99999999", &lock).unwrap();
    assert_eq!(login(&daemon.api)[0], "login=hunter2");

    let third = browser_pid(&daemon.api);
    daemon.end_with(libc::SIGKILL);
    eventually("the browser has followed the daemon", || !is_alive(third));

    let log = fs::read_to_string(daemon.home.path.join("tabhand.log")).unwrap();
    assert!(log.contains("Debug POST /act 200") && log.contains("Lost"), "{log}");
    assert!(!log.contains("hunter2") && !log.contains(TOKEN) && !log.contains(&url), "{log}");
}

#[test]
fn a_click_during_which_the_browser_dies_is_no_success() {
    let fixture = Fixture::with_config(json!({}));
    let tab = fixture.open("<button onmousedown='report(); for (;;);'>Go</button>");
    let (click, pid) = (json!({ "ref": tab.ref_of("Go"), "timeoutMs": 60_000 }), browser_pid(&fixture.api));
    let clicking = thread::spawn(move || tab.try_act("click", click));
    fixture.site.wait_for_reports(1);
    signal(pid, libc::SIGKILL);
    assert!(clicking.join().unwrap().error(500).contains("crashed"));
    fixture.api.post("/navigate", json!({ "url": fixture.site.page("<p>Again") }));
}

#[test]
fn a_tab_whose_script_never_yields_can_be_navigated_away() {
    let fixture = Fixture::shared();
    let tab = fixture.open("<script>setTimeout(() => { report(); setInterval(() => { for (;;); }); }, 200)</script>");
    fixture.site.wait_for_reports(1);
    eventually("the page is stuck", || tab.request("GET", "/snapshot", json!({ "timeoutMs": 500 })).status == 500);
    tab.post("/navigate", json!({ "url": fixture.site.page("<script>state = 'Free'</script>"), "timeoutMs": 90_000 }));
    assert_eq!(tab.eval("state"), "Free");
}

#[test]
fn a_crashed_tab_says_so_once_and_is_then_loaded_again_without_its_post() {
    let fixture = Fixture::with_config(json!({}));
    let target = fixture.site.route("/order", |request| Response::page(&request.method));
    let tab = fixture.open(&format!("<form method=post action={target}><button>Buy</button></form>"));
    tab.click("Buy");
    kill_renderers(&fixture.api);
    assert!(tab.try_act("evaluate", json!({ "fn": "1" })).error(500).contains("crashed"));
    tab.request("POST", "/forward", json!({})).error(409);
    assert_eq!(tab.eval("document.body.innerText"), "GET");
}

#[test]
fn a_load_that_the_page_stops_has_ended_and_one_that_a_crash_stops_has_failed() {
    let fixture = Fixture::with_config(json!({}));
    let tab = fixture.open("<p>First");
    tab.post("/navigate", json!({ "url": fixture.site.page("<p>Stopped<script>stop()</script>") }));
    assert_eq!(tab.eval("document.body.innerText"), "Stopped");

    let endless = json!({ "url": fixture.site.page("<script>report(); for (;;);</script>"), "timeoutMs": 60_000 });
    let loading = thread::spawn(move || tab.request("POST", "/navigate", endless));
    fixture.site.wait_for_reports(1);
    kill_renderers(&fixture.api);
    assert!(loading.join().unwrap().error(500).contains("crashed"));
}

#[test]
fn a_browser_that_cannot_start_is_quoted_and_not_tried_for_ever() {
    let fixture = Fixture::with_config(json!({}));
    let program = fixture.home().path.join("broken-browser");
    fs::write(&program, "#!/bin/sh\necho 'error while loading shared libraries: libnss3.so' >&2\n").unwrap();
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    fixture.home().configure(json!({ "browser": { "executablePath": program } }));
    for _ in 0..3 {
        let reply = fixture.api.request("POST", "/start", json!({}));
        assert!(reply.error(500).contains("libnss3.so") && reply.error(500).contains("install"), "{reply:?}");
    }
    assert!(fixture.api.request("POST", "/start", json!({})).error(409).contains("paused"));

    fs::remove_file(&program).unwrap();
    let doctor = fixture.try_cli(&["doctor"]);
    assert!(doctor.code == Some(1) && doctor.stdout.contains("correct it, or remove it from the config"), "{doctor:?}");
}
