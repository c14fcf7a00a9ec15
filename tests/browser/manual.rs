//! The main job on a real site, the Python manual, by the command line alone.

use crate::support::*;

#[test]
fn the_command_line_searches_the_manual_and_reads_a_result() {
    let site = Site::start();
    site.serve_folder(python_manual());
    // As a new user has it: no daemon yet, and the default policy.
    let home = Home::new(json!({ "gateway": null, "browser": { "ssrfPolicy": null } }));
    let start = site.url("/index.html");
    assert!(home.try_cli(&["open", &start]).stderr.contains("tabhand allow"));

    home.cli(&["allow", "127.0.0.1"]);
    home.cli(&["open", &start]);
    let wait = |condition: &str, value: &str| home.cli(&["wait", condition, value, "--timeout-ms", "90000"]);
    let snapshot = |style: &str| home.cli(&["snapshot", style, "--timeout", "60000"]);
    wait("--load", "load");
    home.cli(&["type", &ref_in(&snapshot("--interactive"), "Quick search"), "json", "--submit"]);
    wait("--text", "JSON encoder and decoder");
    home.cli(&["click", &ref_in(&snapshot("--interactive"), "JSON encoder and decoder")]);
    wait("--url", "**/library/json.html*");

    let page = snapshot("--format=ai");
    assert!(page.contains("is a lightweight data interchange format"), "{page:.3000}");
    let screenshot = std::fs::read(home.cli(&["screenshot"]).trim()).unwrap();
    assert!(screenshot.starts_with(b"\x89PNG"));
}

#[test]
fn the_readmes_first_example_works_and_replays() {
    let site = Site::start();
    site.serve_folder(python_manual());
    let (home, start) = (Home::new(json!({ "gateway": null })), site.url("/index.html"));
    let example = include_str!("../../README.md").lines().skip_while(|line| !line.starts_with("tabhand open")).take(4);
    let flow = example.collect::<Vec<_>>().join("\n").replace("https://docs.python.org/3/", &start);
    let run = |flow: &str| {
        let outcome = home.try_cli_with_input(&["run", "-", "--timeout-ms", "60000"], flow.as_bytes());
        assert_eq!(outcome.code, Some(0), "{flow}\n{}", outcome.stderr);
    };
    run(&flow);
    let history = home.cli(&["history"]);
    assert!(history.contains("/library/json.html**"), "{history}");
    run(&history);
}
