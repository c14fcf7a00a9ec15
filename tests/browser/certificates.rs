//! `tabhand allow --certificate` trusts that certificate or authority, and no other.
#![cfg(feature = "tls")]

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::{ServerConfig, ServerConnection, StreamOwned};
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;

use crate::support::*;

const AUTHORITY: &str = "basicConstraints=critical,CA:TRUE";
const SERVER: &str = "basicConstraints=critical,CA:FALSE";
const LOCALHOST: &str = "subjectAltName=DNS:localhost";
const BOTH_NAMES: &str = "subjectAltName=DNS:localhost,IP:127.0.0.1";
const UNTRUSTED: &str = "ERR_CERT_AUTHORITY_INVALID";

/// Makes certificates in a folder, each as `NAME.pem` and `NAME.key`.
struct Maker(PathBuf);

impl Maker {
    fn file(&self, name: &str) -> String {
        self.0.join(name).display().to_string()
    }

    fn make(&self, name: &str, issuer: Option<&str>, extensions: &[&str]) -> String {
        let mut words = format!(
            "req -x509 -config /dev/null -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 \
             -subj /CN={name} -keyout {name}.key -out {name}.pem"
        );
        words.extend(issuer.map(|issuer| format!(" -CA {issuer}.pem -CAkey {issuer}.key")));
        words.extend(extensions.iter().map(|extension| format!(" -addext {extension}")));
        let made = Command::new("openssl").args(words.split(' ')).current_dir(&self.0).output().unwrap();
        assert!(made.status.success(), "{made:?}");
        self.file(&format!("{name}.pem"))
    }

    fn der(&self, name: &str) -> CertificateDer<'static> {
        CertificateDer::from_pem_file(self.file(&format!("{name}.pem"))).unwrap()
    }

    /// Serves a page and a WebSocket with this chain, and gives the address.
    fn serve(&self, chain: &[&str]) -> String {
        let key = PrivateKeyDer::from_pem_file(self.file(&format!("{}.key", chain[0]))).unwrap();
        let chain = chain.iter().map(|name| self.der(name)).collect();
        #[allow(deprecated, reason = "the product is built with ring")]
        let builder = ServerConfig::builder();
        let config = Arc::new(builder.with_no_client_auth().with_single_cert(chain, key).unwrap());
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("https://localhost:{}/", listener.local_addr().unwrap().port());
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let tls = StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), stream);
                std::thread::spawn(move || answer(tls));
            }
        });
        url
    }
}

fn answer(mut tls: StreamOwned<ServerConnection, std::net::TcpStream>) -> std::io::Result<()> {
    let head: Vec<_> = BufReader::new(&mut tls).lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
    let response = match head.iter().find_map(|line| line.strip_prefix("Sec-WebSocket-Key: ")) {
        Some(key) => format!(
            "101 Switching\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: {}\r\n\r\n",
            derive_accept_key(key.as_bytes())
        ),
        None => "200 OK\r\nContent-Type: text/html\r\nContent-Length: 6\r\nConnection: close\r\n\r\nSecure".into(),
    };
    write!(tls, "HTTP/1.1 {response}").and_then(|()| tls.flush())
}

fn scene() -> (Fixture, Maker) {
    let policy = json!({ "dangerouslyAllowPrivateNetwork": null, "allowedHostnames": ["localhost", "127.0.0.1"] });
    let fixture = Fixture::with_config(json!({ "browser": { "ssrfPolicy": policy } }));
    let maker = Maker(fixture.home().path.join("made"));
    fs::create_dir(&maker.0).unwrap();
    (fixture, maker)
}

#[test]
fn only_what_the_user_allowed_is_trusted_and_only_for_its_hosts() {
    let (fixture, maker) = scene();
    let authority = maker.make("mine", None, &[AUTHORITY]);
    maker.make("app", Some("mine"), &[SERVER, LOCALHOST]);
    let app = maker.serve(&["app"]);
    let refusal = |url: &str| fixture.api.request("POST", "/navigate", json!({ "url": url })).error(500).to_owned();
    let error = refusal(&app);
    assert!(error.contains(UNTRUSTED) && error.contains("tabhand allow --certificate FILE"), "{error}");

    // The browser holds only an error page, so it is started anew unasked.
    assert!(fixture.cli(&["allow", "--certificate", &authority]).contains("authority \"mine\""));
    let tab = fixture.api.tab(fixture.api.post("/navigate", json!({ "url": app }))["targetId"].as_str().unwrap());
    let socket = "new Promise((done) => Object.assign(new WebSocket('/'), { onopen: done, onerror: done }))";
    let both = format!("Promise.all([fetch('/').then((it) => it.text()), {socket}.then((it) => it.type)])");
    assert_eq!(tab.eval(&both), json!(["Secure", "open"]));

    maker.make("alone", None, &[SERVER, LOCALHOST, "keyUsage=digitalSignature"]);
    let with_key = ["alone.key", "alone.pem"].map(|name| fs::read_to_string(maker.file(name)).unwrap()).concat();
    fs::write(maker.file("both.pem"), with_key.replace('\n', "\r\n")).unwrap();
    let copy = fixture.try_cli(&["--json", "allow", "--certificate", &maker.file("both.pem")]).json();
    assert!(!fs::read_to_string(copy["certificate"].as_str().unwrap()).unwrap().contains("KEY"));
    maker.make("bare", None, &[BOTH_NAMES]);
    fs::write(maker.file("bare.der"), maker.der("bare")).unwrap();
    fixture.cli(&["allow", "--certificate", &maker.file("bare.der")]);

    // Now it has a page to lose.
    let alone = maker.serve(&["alone"]);
    let error = fixture.api.request("POST", "/tabs/open", json!({ "url": alone })).error(500).to_owned();
    assert!(error.contains("changed since the browser started") && error.contains("/stop"), "{error}");
    assert_eq!(tab.eval("document.body.innerText"), "Secure");
    fixture.cli(&["stop"]);
    for url in [alone, maker.serve(&["bare"]).replace("localhost", "127.0.0.1")] {
        fixture.api.post("/navigate", json!({ "url": url }));
    }
    fixture.cli(&["--session", "apart", "--isolated", "open", &app]);
    fixture.cli(&["--session", "bound", "--sites", "localhost", "open", &app]);

    maker.make("theirs", None, &[AUTHORITY]);
    maker.make("stranger", Some("theirs"), &[SERVER, LOCALHOST]);
    maker.make("wider", Some("alone"), &[SERVER, BOTH_NAMES]);
    for (url, cause) in [
        (app.replace("localhost", "127.0.0.1"), "subjectAltName"),
        (maker.serve(&["stranger", "theirs"]), UNTRUSTED),
        (maker.serve(&["stranger", "mine", "alone"]), UNTRUSTED),
        // The key of a server that is trusted as `localhost` vouches for no other host.
        (maker.serve(&["wider", "alone"]).replace("localhost", "127.0.0.1"), "ERR_CERT_"),
    ] {
        let error = refusal(&url);
        assert!(error.contains(cause), "{url}: {error}");
    }

    fixture.home().configure(json!({}));
    fixture.cli(&["stop"]);
    assert!(refusal(&app).contains(UNTRUSTED));
}

#[test]
fn a_file_that_could_not_be_trusted_is_refused_with_the_reason() {
    let (fixture, maker) = scene();
    let before = fs::read(fixture.home().config_path()).unwrap();
    maker.make("mine", None, &[AUTHORITY]);
    fs::write(maker.file("cut.der"), &maker.der("mine")[..200]).unwrap();
    for (file, why) in [
        (maker.make("issued", Some("mine"), &[SERVER, LOCALHOST]), "give the authority's"),
        (maker.make("nameless", None, &[SERVER]), "names no host"),
        (maker.file("mine.key"), "no certificate"),
        (maker.file("cut.der"), "no certificate"),
        (maker.file("absent.pem"), "No such file"),
    ] {
        let outcome = fixture.try_cli(&["allow", "--certificate", &file]);
        assert!(outcome.code != Some(0) && outcome.stderr.contains(why), "{outcome:?}");
    }
    assert_eq!(fs::read(fixture.home().config_path()).unwrap(), before);
}

#[test]
fn a_caller_cannot_click_through_the_warning() {
    let (fixture, maker) = scene();
    maker.make("stranger", None, &[SERVER, LOCALHOST]);
    assert!(fixture.try_cli(&["navigate", &maker.serve(&["stranger"])]).stderr.contains(UNTRUSTED));
    fixture.cli(&["click", "Advanced"]);
    let page = fixture.cli(&["snapshot"]);
    assert!(page.contains("[expanded]") && !page.contains("Proceed"), "{page}");
    // The warning page also listens for a command from its own script.
    fixture.try_cli(&["evaluate", "--fn", "certificateErrorPageController.proceed()"]);
    fixture.try_cli(&["reload"]);
    assert!(!fixture.cli(&["snapshot"]).contains("Secure"));
}
