//! A folder that the user allows is in reach, and nothing else is.

use std::fs;
use std::io::{BufRead, BufReader, Lines, Read, Write};
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Stdio};

use crate::support::*;

const INPUTS: &str = "<input type=file id=one aria-label=One><input type=file id=all webkitdirectory aria-label=All>
    <a href='data:text/plain,rows' download>Export</a>";

/// A project, and beside it a script that is in no allowed folder. Each script calls `ran`.
struct Project(PathBuf);

impl Project {
    fn new() -> Project {
        let outer = std::env::temp_dir().join(format!("tabhand-project-{:08x}", getrandom::u32().unwrap()));
        let project = Project(outer.join("my app"));
        for name in ["src/app.js", "src/.local.js", ".git/hook.js", "../outside.js"] {
            project.write(name, &format!("ran({name:?})"));
        }
        project.write("index.html", &format!("<title>Draft</title><h1>Draft site</h1>{INPUTS}"));
        project.write(".env", "KEY=1");
        symlink(outer.join("outside.js"), project.path("link.js")).unwrap();
        symlink(project.path(".git"), project.path("git")).unwrap();
        project
    }

    fn write(&self, name: &str, content: &str) {
        fs::create_dir_all(self.0.join(name).parent().unwrap()).unwrap();
        fs::write(self.0.join(name), content).unwrap();
    }

    fn path(&self, name: &str) -> String {
        self.0.join(name).display().to_string()
    }

    fn url(&self, name: &str) -> String {
        format!("file://{}/{name}", self.0.display()).replace(' ', "%20")
    }
}

impl Drop for Project {
    fn drop(&mut self) {
        fs::remove_dir_all(self.0.parent().unwrap()).ok();
    }
}

/// A running `tabhand mcp`.
struct Server(Child, Lines<BufReader<ChildStdout>>);

impl Server {
    fn start(home: &Home, args: &[&str]) -> Server {
        let mut process = home.command(args).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(process.stdout.take().unwrap()).lines();
        Server(process, lines)
    }

    #[track_caller]
    fn says(&mut self, arguments: Value, expected: &str) {
        let params = json!({ "name": "browser", "arguments": arguments });
        let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
        writeln!(self.0.stdin.as_mut().unwrap(), "{call}").unwrap();
        let reply = self.1.next().unwrap().unwrap();
        assert!(reply.contains(expected), "{arguments}: {reply}");
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.0.wait().ok();
    }
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{text}");
}

#[test]
fn a_file_page_loads_the_folders_visible_files_and_no_others() {
    let (fixture, project) = (Fixture::with_config(json!({})), Project::new());
    let refusal = |url: &str| fixture.api.request("POST", "/navigate", json!({ "url": url })).error(400).to_owned();
    assert_has(&refusal(&project.url("index.html")), "tabhand allow --folder DIR");
    fixture.cli(&["allow", "--folder", &project.path("")]);
    let tab = fixture.api.open(&project.url("index.html"));
    assert_has(&tab.snapshot(), "Draft site");
    for (name, why) in [
        (".env", "hidden"),
        ("%2eenv", "hidden"),
        ("src%2F..%2F.env", ".."),
        ("../outside.js", "no allowed folder"),
        ("link.js", "symbolic link"),
        ("git/hook.js", "symbolic link"),
        ("src/", "folder"),
    ] {
        assert_has(&refusal(&project.url(name)), why);
    }
    assert_has(&refusal(&format!("view-source:{}", project.url(".env"))), "only about:blank");

    let names = ["src/.local.js", "src/%2Elocal.js", "../outside.js", "link.js", "git/hook.js", "src/app.js"];
    let urls = json!(names.map(|name| project.url(name)));
    let in_window = format!(
        "async (target) => {{ const all = []; target.ran = (name) => all.push(name);
           for (const src of {urls}) await new Promise((done) => target.document.documentElement.append(
             Object.assign(target.document.createElement('script'), {{ src, onload: done, onerror: done }})));
           return all; }}"
    );
    let worker = json!(format!(
        "const all = []; ran = (name) => all.push(name);
         for (const url of {urls}) try {{ importScripts(url) }} catch {{}} postMessage(all)"
    ));
    for way in [
        format!("({in_window})(window)"),
        format!("({in_window})(document.body.appendChild(document.createElement('iframe')).contentWindow)"),
        format!("({in_window})(open())"),
    ] {
        assert_eq!(tab.eval(&way), json!(["src/app.js"]), "{way}");
    }
    // Some versions of the browser give a worker no file at all.
    let start = format!("new Worker(URL.createObjectURL(new Blob([{worker}])))");
    let ran = tab.eval(&format!("new Promise((done) => {start}.onmessage = (it) => done(it.data))"));
    assert!(ran == json!([]) || ran == json!(["src/app.js"]), "{ran}");

    project.write(
        "frames.html",
        "<iframe src=.env></iframe><iframe src=./></iframe><iframe src=index.html></iframe><a href=.env>Plain</a>
         <a href=.env download>Save</a> <a href=.env target=_blank>Peek</a> <a href=src/app.js target=_blank>Popup</a>",
    );
    let tab = fixture.api.open(&project.url("frames.html"));
    eventually("the allowed frame loads", || tab.snapshot().contains("Draft site"));
    assert!(!["KEY=1", ".git"].iter().any(|hidden| tab.snapshot().contains(hidden)));
    assert_has(tab.try_act("click", json!({ "ref": tab.ref_of("Plain") })).error(400), "hidden");
    let save = json!({ "ref": tab.ref_of("Save"), "path": "env.txt" });
    assert_has(tab.request("POST", "/download", save).error(400), "hidden");
    assert_has(&fixture.try_cli(&["download", "--as", "copy.html"]).stderr, "on the disk already");
    tab.try_act("click", json!({ "ref": tab.ref_of("Peek") }));
    tab.click("Popup");
    eventually("the popup shows its file", || fixture.cli(&["tabs"]).contains("src/app.js"));
    let tabs = fixture.api.get("/tabs", json!({})).to_string();
    assert!(!tabs.contains("urlUnavailableReason") && !tabs.contains(".env"), "{tabs}");

    let web = fixture.open("<p>Web");
    assert_eq!(web.eval(&format!("({in_window})(window)")), json!([]));
    let bounded = fixture.try_cli(&["--session", "b", "--sites", "localhost", "open", &project.url("index.html")]);
    assert_has(&bounded.stderr, "a session with sites");

    let outside = OutsideBrowser::start(&fixture);
    fixture.cli(&["create-profile", "--name", "outside", "--cdp-url", &outside.url]);
    let attached = fixture.try_cli(&["--browser-profile", "outside", "open", &project.url("index.html")]);
    assert_has(&attached.stderr, "only a browser that tabhand launches");

    fixture.home().configure(json!({}));
    assert_has(tab.request("GET", "/snapshot", json!({})).error(400), "no allowed folder");
}

#[test]
fn uploads_leave_out_what_is_hidden_and_downloads_take_only_new_names_in_their_subfolder() {
    let (fixture, project) = (Fixture::with_config(json!({})), Project::new());
    // This folder has the project in it, and tabhand's home too.
    fixture.cli(&["allow", "--folder", std::env::temp_dir().to_str().unwrap()]);
    fixture.cli(&["allow", "--folder", &project.path("")]);
    let tab = fixture.open(INPUTS);
    let upload = |path: &str, input: &str| {
        tab.request("POST", "/hooks/file-chooser", json!({ "paths": [path], "element": input }))
    };
    upload(&project.path("src/app.js"), "#one").ok();
    assert_eq!(tab.eval("one.files[0].text()"), "ran(\"src/app.js\")");
    upload(&project.path("src"), "#all").ok();
    assert_eq!(tab.eval("[...all.files].map((file) => file.webkitRelativePath)"), json!(["src/app.js"]));
    let config = fixture.home().config_path().display().to_string();
    fs::hard_link(project.path(".env"), project.path("hard")).unwrap();
    for (path, why) in [
        (project.path(".env"), "hidden"),
        (project.path("src/../.env"), ".."),
        (project.path("git/hook.js"), "symbolic link"),
        (project.path("hard"), "hard link"),
        (config.clone(), "tabhand's own data"),
    ] {
        assert_has(upload(&path, "#one").error(400), why);
    }
    assert_has(tab.request("POST", "/navigate", json!({ "url": format!("file://{config}") })).error(400), "own data");

    let link = tab.ref_of("Export");
    let download = |name| tab.request("POST", "/download", json!({ "ref": link, "path": project.path(name) }));
    download("downloads/march/rows.csv").ok();
    assert_eq!(fs::read_to_string(project.path("downloads/march/rows.csv")).unwrap(), "rows");
    for (name, why) in [
        ("downloads/march/rows.csv", "exists"),
        ("src/new.js", "downloads subfolder"),
        ("downloads/../new.js", ".."),
        ("downloads/.npmrc", "hidden"),
    ] {
        assert_has(download(name).error(400), why);
    }

    let home = fixture.home().path.display().to_string();
    for (folder, why) in [("/", "whole disk"), (&home, "own data"), (&project.path("index.html"), "not a folder")] {
        assert_has(&fixture.try_cli(&["allow", "--folder", folder]).stderr, why);
    }
    assert_has(&fixture.cli(&["allow", "--folder", &project.path("src/..")]), "already");
    assert_has(&fixture.try_cli(&["doctor"]).stdout, "my app");
}

#[test]
fn the_folder_of_one_server_is_no_other_callers() {
    let policy = json!({ "dangerouslyAllowPrivateNetwork": null, "allowedHostnames": ["127.0.0.1"] });
    let (fixture, project) = (Fixture::with_config(json!({ "browser": { "ssrfPolicy": policy } })), Project::new());
    let (folder, page) = (project.path(""), project.url("index.html"));
    fixture.api.post("/har/start", json!({}));
    let mut server = Server::start(fixture.home(), &["mcp", "--session", "own", "--folder", &folder]);
    server.says(json!({ "action": "open", "url": page }), "Draft site");
    server.says(json!({ "action": "upload", "paths": ["src/app.js"], "ref": "One" }), "app.js");
    server.says(json!({ "action": "run", "script": "download Export downloads/rows.csv" }), "rows.csv");
    assert_eq!(fs::read_to_string(project.path("downloads/rows.csv")).unwrap(), "rows");
    let har = fixture.api.post("/har/stop", json!({}));
    assert!(!fs::read_to_string(har["path"].as_str().unwrap()).unwrap().contains("index.html"));

    let listed = fixture.api.get("/tabs", json!({}))["tabs"][0].take();
    assert_eq!([&listed["url"], &listed["title"]], ["", ""]);
    for fields in [json!({ "targetId": listed["targetId"] }), json!({ "session": "own" })] {
        assert_has(fixture.api.request("GET", "/snapshot", fields).error(403), "another caller");
    }
    // A flow that fails would show its page.
    let flow = json!({ "script": "click Absent", "targetId": listed["targetId"] });
    assert_has(fixture.api.request("POST", "/run", flow).error(403), "another caller");
    let open = |fields: Value| fixture.api.request("POST", "/tabs/open", fields);
    assert_has(open(json!({ "url": page, "session": "own" })).error(400), "no allowed folder");
    assert_has(open(json!({ "url": page, "folders": [folder] })).error(400), "folders");
    let request = fixture.api.encode("POST", "/tabs/open", &json!({ "url": page }));
    let (mut stream, mut reply) = (fixture.api.connect().unwrap(), String::new());
    write!(stream, "{}", request.replacen("\r\n", &format!("\r\nTabhand-Folders: {folder}\r\n"), 1)).unwrap();
    stream.read_to_string(&mut reply).unwrap();
    assert_has(&reply, "403");
    let mut other = Server::start(fixture.home(), &["mcp"]);
    other.says(json!({ "action": "open", "url": page }), "no allowed folder");
    other.says(json!({ "action": "open", "url": page, "folders": [folder] }), "Nothing was done");

    let mut bounded =
        Server::start(fixture.home(), &["mcp", "--sites", "127.0.0.1", "--writes", "deny", "--folder", &folder]);
    bounded.says(json!({ "action": "open", "url": page }), "Draft site");
    bounded.says(json!({ "action": "navigate", "url": project.url(".env") }), "hidden");
}
