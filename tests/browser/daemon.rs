//! Starting, finding, replacing and ending the daemon.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::fd::AsRawFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::process::{Command, Stdio};
use std::thread;

use crate::support::*;

fn daemon_id(home: &Home) -> i32 {
    fs::read_to_string(home.path.join("daemon.lock")).unwrap().trim().parse().unwrap()
}

fn starts(home: &Home) -> usize {
    let log = fs::read_to_string(home.path.join("tabhand.log")).unwrap();
    log.lines().filter(|line| line.contains("daemon") && line.contains("started")).count()
}

fn is_listening(home: &Home) -> bool {
    UnixStream::connect(home.path.join("daemon.sock")).is_ok()
}

#[test]
fn racing_first_commands_start_one_daemon_on_a_private_socket() {
    let home = Home::new(json!({}));
    thread::scope(|scope| (0..12).for_each(|_| drop(scope.spawn(|| home.cli(&["tabs"])))));
    assert_eq!(starts(&home), 1);
    assert_eq!(fs::metadata(home.path.join("daemon.sock")).unwrap().permissions().mode() & 0o777, 0o600);

    assert_eq!(home.try_cli(&["shutdown", "--json"]).json()["stopped"], true);
    assert!(!home.path.join("daemon.sock").exists());
    assert_eq!(home.try_cli(&["shutdown", "--json"]).json()["stopped"], false);
}

#[test]
fn a_shutdown_waits_for_a_daemon_that_does_not_listen_yet() {
    let home = Home::new(json!({}));
    let starting = fs::File::create(home.path.join("daemon.lock")).unwrap();
    // SAFETY: the file stays open.
    assert_eq!(unsafe { libc::flock(starting.as_raw_fd(), libc::LOCK_EX) }, 0);
    let waited = home.try_cli(&["--timeout", "100", "shutdown"]);
    assert!(waited.code == Some(1) && waited.stderr.contains("does not listen"), "{waited:?}");
    drop(starting);
    assert_eq!(home.try_cli(&["shutdown", "--json"]).json()["stopped"], false);
}

#[test]
fn commands_that_race_a_shutdown_succeed_or_say_so() {
    let home = Home::new(json!({}));
    thread::scope(|scope| {
        scope.spawn(|| (0..10).for_each(|_| drop(home.cli(&["shutdown"]))));
        for outcome in (0..20).map(|_| home.try_cli(&["tabs"])) {
            assert!(outcome.code == Some(0) || outcome.stderr.contains("the daemon"), "{outcome:?}");
        }
    });
    home.cli(&["tabs"]);
}

#[test]
fn a_killed_daemons_socket_and_lock_block_nothing() {
    let mut daemon = Daemon::start(Home::new(json!({})));
    daemon.end_with(libc::SIGKILL);
    assert!(daemon.home.path.join("daemon.sock").exists());
    assert!(daemon.home.cli(&["status"]).contains("running: false"));
    assert_ne!(daemon_id(&daemon.home) as u32, daemon.pid());
}

#[test]
fn a_second_serve_is_refused_and_leaves_the_first_alone() {
    let daemon = Daemon::start(Home::new(json!({})));
    let second = daemon.home.try_cli(&["serve", "--port", "0"]);
    assert!(second.stderr.contains(&format!("on port {}", daemon.api.port)), "{second:?}");
    assert!(is_listening(&daemon.home));

    let taken = Home::new(json!({})).try_cli(&["serve", "--port", &daemon.api.port.to_string()]);
    assert!(taken.code == Some(1) && taken.stderr.contains("try another --port"), "{taken:?}");
}

#[test]
fn serve_replaces_an_idle_daemon_and_borrows_one_that_has_tabs() {
    let home = Home::new(json!({}));
    home.cli(&["status"]);
    let mut daemon = Daemon::start(home);
    assert_eq!(daemon_id(&daemon.home) as u32, daemon.pid());
    assert!(daemon.end_with(libc::SIGINT).success());

    daemon.home.cli(&["tab", "new", "--label", "kept"]);
    daemon.restart();
    assert_eq!(daemon.api.get("/tabs", json!({}))["tabs"][0]["label"], "kept");
    daemon.end_with(libc::SIGTERM);
    eventually("the port closes", || TcpStream::connect(("127.0.0.1", daemon.api.port)).is_err());
    assert!(daemon.home.cli(&["tabs"]).contains("use: kept"));
}

#[test]
fn a_daemon_runs_nothing_for_a_client_of_another_version() {
    let daemon = Daemon::start(Home::new(json!({})));
    let request = daemon.api.encode("POST", "/profiles/create", &json!({ "name": "new" }));
    let mut socket = UnixStream::connect(daemon.home.path.join("daemon.sock")).unwrap();
    socket.write_all(request.replacen("\r\n", "\r\nTabhand-Version: 0.0.0\r\n", 1).as_bytes()).unwrap();
    let reply = std::io::read_to_string(socket).unwrap();
    assert!(reply.starts_with("HTTP/1.1 409") && reply.contains("VERSION_MISMATCH"), "{reply}");
    assert!(!daemon.home.cli(&["profiles"]).contains("new:"));
}

/// Runs `tabhand tabs` against a stand-in for an older daemon, which answers the request to retire with `status`.
fn meet_older_daemon(home: &Home, status: u16) -> Outcome {
    let listener = UnixListener::bind(home.path.join("daemon.sock")).unwrap();
    let older = thread::spawn(move || {
        let (mut client, _) = listener.accept().unwrap();
        drop(listener);
        let mismatch = json!({ "error": "run `tabhand shutdown`", "code": "VERSION_MISMATCH" });
        for (ending, status, body) in [("\r\n\r\n", 409, mismatch), ("\"retire\"}", status, json!({}))] {
            let mut request = Vec::new();
            while !request.ends_with(ending.as_bytes()) {
                assert_eq!((&client).take(1).read_to_end(&mut request).unwrap(), 1);
            }
            write!(client, "HTTP/1.1 {status} -\r\nContent-Length: {}\r\n\r\n{body}", body.to_string().len()).unwrap();
        }
    });
    let outcome = home.try_cli(&["tabs"]);
    older.join().unwrap();
    outcome
}

#[test]
fn an_older_daemon_is_replaced_unless_it_is_in_use() {
    let home = Home::new(json!({}));
    assert!(meet_older_daemon(&home, 200).stdout.starts_with("No tabs"));
    home.cli(&["shutdown"]);
    let refused = meet_older_daemon(&home, 409);
    assert!(refused.code == Some(1) && refused.stderr.contains("tabhand shutdown"), "{refused:?}");
}

#[test]
fn an_unused_daemon_ends_by_itself() {
    let home = Home::new(json!({})).with_env("TABHAND_IDLE_EXIT", "1s");
    home.cli(&["status"]);
    eventually("the socket goes", || !home.path.join("daemon.sock").exists());
}

#[test]
fn a_daemon_that_nothing_can_reach_ends_despite_its_browser() {
    let home = Home::new(json!({})).with_env("TABHAND_IDLE_EXIT", "1s");
    home.cli(&["start"]);
    let mut connection = UnixStream::connect(home.path.join("daemon.sock")).unwrap();
    fs::remove_file(home.path.join("daemon.sock")).unwrap();
    connection.set_read_timeout(Some(PATIENCE)).unwrap();
    assert_eq!(connection.read(&mut [0]).unwrap(), 0);
}

#[test]
fn a_broken_config_is_named_and_starts_nothing() {
    let home = Home::new(json!({}));
    fs::write(home.config_path(), "{\n  browser: {,\n").unwrap();
    let outcome = home.try_cli(&["tabs"]);
    assert!(outcome.stderr.contains("config.json") && outcome.stderr.contains("line 2"), "{outcome:?}");
    assert!(!is_listening(&home));
}

#[test]
fn a_home_too_long_for_a_socket_path_works() {
    let home = Home::new(json!({}));
    let deep = home.path.join("long".repeat(40));
    let run = |command| home.command(&[command]).env("TABHAND_HOME", &deep).output().unwrap();
    let (status, shutdown) = (run("status"), run("shutdown"));
    assert!(status.status.success(), "{status:?}");
    assert_eq!(shutdown.stdout, b"daemon stopped\n");
}

#[test]
fn the_daemon_keeps_none_of_its_starters_pipes_open() {
    let home = Home::new(json!({}));
    let mut shell = Command::new("sh");
    shell.args(["-c", r#""$0" status 7>&1"#, BINARY]).env("TABHAND_HOME", &home.path).stdout(Stdio::piped());
    let mut shell = shell.spawn().unwrap();
    let lines = BufReader::new(shell.stdout.take().unwrap()).lines().count();
    assert!(shell.wait().unwrap().success() && lines > 1 && is_listening(&home));
}

#[test]
fn serve_makes_a_secret_where_the_config_has_none() {
    let mut daemon = Daemon::start(Home::new(json!({ "gateway": { "auth": { "mode": "none", "token": null } } })));
    daemon.api.request("GET", "/", json!({})).error(401);
    let config: Value = serde_json::from_slice(&fs::read(daemon.home.config_path()).unwrap()).unwrap();
    daemon.api.token = config["gateway"]["auth"]["token"].as_str().unwrap().into();
    assert_eq!(daemon.api.get("/", json!({}))["running"], false);
    assert!(daemon.api.token.len() == 48 && !daemon.output().contains(&daemon.api.token));
}
