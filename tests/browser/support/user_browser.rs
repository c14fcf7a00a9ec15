//! A browser that tabhand did not start, with the real extension in it, and the hands of its user.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Mutex, PoisonError};

use serde_json::{Value, json};

use super::{Home, PATIENCE, eventually, eventually_some};

/// Gives the browser its pipe, and removes its data when it has ended, which it does when the pipe closes.
const LAUNCHER: &str =
    r#"data=$1; shift; "$@" --user-data-dir="$data" 3<&0 4>&1 </dev/null >/dev/null; rm -rf "$data""#;

/// None of the flags that make a managed browser easy to drive: a user's has none.
const FLAGS: &[&str] = &[
    "--headless",
    "--remote-debugging-pipe",
    "--enable-unsafe-extension-debugging",
    "--enable-features=WebMCP",
    "--no-sandbox",
    "--no-first-run",
    "--password-store=basic",
    "--use-mock-keychain",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-dev-shm-usage",
    "--window-size=1280,900",
    "about:blank",
];

pub struct UserBrowser {
    pipe: Mutex<Pipe>,
    extension_url: String,
    settings: String,
}

/// A page that the user has in hand.
pub struct UserPage<'a> {
    browser: &'a UserBrowser,
    session: String,
}

struct Pipe {
    process: Child,
    messages: Receiver<Value>,
    last_id: u64,
}

impl UserBrowser {
    /// Follows the manual: loads the folder, and pastes the pairing string into the settings page.
    pub fn paired_with(home: &Home) -> UserBrowser {
        let browser = UserBrowser::with_extension(home);
        browser.pair(home.cli(&["extension", "pair"]).trim());
        browser.settings().until_it_says("Connected to tabhand.");
        browser
    }

    pub fn with_extension(home: &Home) -> UserBrowser {
        let status = home.try_cli(&["status", "--json"]).json();
        let program = status["detectedExecutablePath"].as_str().expect("a browser is installed");
        let mut browser =
            UserBrowser { pipe: Mutex::new(Pipe::launch(program)), extension_url: "".into(), settings: "".into() };
        let loaded =
            browser.call("Extensions.loadUnpacked", json!({ "path": home.cli(&["extension", "path"]).trim() }));
        browser.extension_url = format!("chrome-extension://{}/", loaded["id"].as_str().unwrap());
        browser.settings = browser.extension_page("settings.html").session;
        browser.settings().until_it_says("Not paired yet.");
        browser
    }

    /// The settings page, which the extension opens when it is installed.
    pub fn settings(&self) -> UserPage<'_> {
        UserPage { browser: self, session: self.settings.clone() }
    }

    pub fn pair(&self, pairing: &str) {
        let settings = self.settings();
        settings.eval("document.getElementById('pairing').select()");
        settings.call("Input.insertText", json!({ "text": pairing }));
        settings.press("pair");
    }

    /// Opens a tab in front, and gives the browser's number for it once it has loaded.
    pub fn open(&self, url: &str) -> u64 {
        let number = self.ask(&format!("(await chrome.tabs.create({{ url: {} }})).id", json!(url))).as_u64().unwrap();
        eventually("the tab has loaded", || self.tab(number)["status"] == "complete");
        number
    }

    /// What the browser knows of a tab.
    pub fn tab(&self, number: u64) -> Value {
        self.ask(&format!("chrome.tabs.get({number})"))
    }

    /// Evaluates with the extension APIs at hand, to see the tab strip and to do there what a mouse would.
    pub fn ask(&self, expression: &str) -> Value {
        self.settings().eval(expression)
    }

    /// Brings the tab to the front, opens the toolbar popup, and presses one of its buttons.
    pub fn press_in_popup(&self, number: u64, button: &str, outcome: &str) {
        self.ask(&format!("chrome.tabs.update({number}, {{ active: true }}).then(() => chrome.action.openPopup())"));
        let popup = self.extension_page("popup.html");
        popup.press(button);
        popup.until_it_says(outcome);
        popup.eval("void setTimeout(close)");
        eventually("the popup has closed", || self.extension_target("popup.html").is_none());
    }

    pub fn share(&self, number: u64) {
        self.press_in_popup(number, "share", "tabhand can read and drive this tab.");
    }

    pub fn unshare(&self, number: u64) {
        self.press_in_popup(number, "unshare", "This tab is not shared.");
    }

    /// Stops the extension's service worker, as the browser does with one that is idle.
    pub fn stop_worker(&self) {
        self.settings().call("ServiceWorker.enable", json!({}));
        self.settings().call("ServiceWorker.stopAllWorkers", json!({}));
        self.settings().call("ServiceWorker.disable", json!({}));
    }

    #[track_caller]
    pub fn call(&self, method: &str, params: Value) -> Value {
        self.send(json!({ "method": method, "params": params }))
    }

    #[track_caller]
    fn send(&self, command: Value) -> Value {
        let mut reply = self.pipe.lock().unwrap_or_else(PoisonError::into_inner).exchange(command.clone());
        assert!(reply["error"].is_null(), "{command}: {reply}");
        reply["result"].take()
    }

    fn extension_target(&self, file: &str) -> Option<Value> {
        let (targets, url) = (self.call("Target.getTargets", json!({})), format!("{}{file}", self.extension_url));
        targets["targetInfos"].as_array()?.iter().find(|info| info["url"] == url).map(|info| info["targetId"].clone())
    }

    fn extension_page(&self, file: &str) -> UserPage<'_> {
        let target = eventually_some(file, || self.extension_target(file));
        let attached = self.call("Target.attachToTarget", json!({ "targetId": target, "flatten": true }));
        UserPage { browser: self, session: attached["sessionId"].as_str().unwrap().into() }
    }
}

impl UserPage<'_> {
    #[track_caller]
    pub fn call(&self, method: &str, params: Value) -> Value {
        self.browser.send(json!({ "sessionId": self.session, "method": method, "params": params }))
    }

    #[track_caller]
    pub fn eval(&self, expression: &str) -> Value {
        let wrapped = format!("(async () => {expression})()");
        let request = json!({ "expression": wrapped, "awaitPromise": true, "returnByValue": true });
        let mut reply = self.call("Runtime.evaluate", request);
        assert!(reply["exceptionDetails"].is_null(), "{expression}: {reply}");
        reply["result"]["value"].take()
    }

    /// Waits until the control with this id shows, and presses it.
    #[track_caller]
    pub fn press(&self, id: &str) {
        let control = format!("document.getElementById('{id}')");
        eventually(&format!("{id} shows"), || self.eval(&format!("{control}?.checkVisibility()")) == true);
        self.eval(&format!("{control}.click()"));
    }

    #[track_caller]
    pub fn until_it_says(&self, text: &str) {
        let says = format!("document.body?.innerText.includes({})", json!(text));
        eventually(&format!("the page says {text:?}"), || self.eval(&says) == true);
    }
}

impl Pipe {
    fn launch(program: &str) -> Pipe {
        let data: PathBuf = std::env::temp_dir().join(format!("tabhand-test-user-{:08x}", getrandom::u32().unwrap()));
        let mut command = Command::new("sh");
        command.args(["-c", LAUNCHER, "sh"]).arg(data).arg(program).args(FLAGS);
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let (output, (sender, messages)) = (BufReader::new(process.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            output
                .split(0)
                .map_while(Result::ok)
                .try_for_each(|text| sender.send(serde_json::from_slice(&text).unwrap()))
        });
        Pipe { process, messages, last_id: 0 }
    }

    fn exchange(&mut self, mut command: Value) -> Value {
        self.last_id += 1;
        command["id"] = json!(self.last_id);
        self.process.stdin.as_mut().unwrap().write_all(format!("{command}\0").as_bytes()).unwrap();
        loop {
            let message = self.messages.recv_timeout(PATIENCE).unwrap_or_else(|error| panic!("{command}: {error}"));
            if message["id"] == self.last_id {
                return message;
            }
        }
    }
}

impl Drop for Pipe {
    fn drop(&mut self) {
        // `wait` closes the pipe first.
        self.process.wait().ok();
    }
}
