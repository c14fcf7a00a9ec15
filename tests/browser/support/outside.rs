//! A browser that tabhand did not start.

use std::fs;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use serde_json::json;

use super::{Fixture, eventually_some};

/// On a pipe as well as a port, so that it ends with this process, however that ends.
const LAUNCH: &str = r#"exec "$0" "$@" --remote-debugging-pipe 3<&0 4>/dev/null </dev/null"#;

pub struct OutsideBrowser {
    pub url: String,
    pub data_folder: PathBuf,
    process: Child,
}

impl OutsideBrowser {
    pub fn start(fixture: &Fixture) -> OutsideBrowser {
        let data_folder = fixture.home().path.join(format!("outside-{:08x}", getrandom::u32().unwrap()));
        let status = fixture.api.get("/", json!({}));
        let process = Command::new("sh")
            .args(["-c", LAUNCH, status["detectedExecutablePath"].as_str().unwrap()])
            .args(["--headless=new", "--no-sandbox", "--no-first-run", "--password-store=basic", "--disable-gpu"])
            .args(["--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage"])
            .args(["--remote-debugging-port=0", &format!("--user-data-dir={}", data_folder.display()), "about:blank"])
            .env("LC_ALL", "C.UTF-8")
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let url = eventually_some("the browser has a port", || {
            let text = fs::read_to_string(data_folder.join("DevToolsActivePort")).ok()?;
            Some(format!("http://127.0.0.1:{}", text.split_once('\n')?.0))
        });
        OutsideBrowser { url, data_folder, process }
    }

    pub fn is_running(&mut self) -> bool {
        self.process.try_wait().unwrap().is_none()
    }
}

impl Drop for OutsideBrowser {
    fn drop(&mut self) {
        // `wait` closes the pipe first.
        self.process.wait().ok();
    }
}
