//! A company's proxy, for HTTP and SOCKS5. It alone knows the names under `.test`, which it finds on this machine.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

pub struct OfficeProxy {
    pub address: String,
    served: Arc<Mutex<Vec<String>>>,
}

impl OfficeProxy {
    /// `login` is `USER:PASSWORD`.
    pub fn start(login: Option<&'static str>) -> OfficeProxy {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let proxy = OfficeProxy { address: listener.local_addr().unwrap().to_string(), served: Arc::default() };
        let served = proxy.served.clone();
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let served = served.clone();
                thread::spawn(move || serve(&client, login, &served).ok());
            }
        });
        proxy
    }

    /// Whether it has served such a request: a method or `SOCKS`, a space, and `HOST:PORT`.
    pub fn has_served(&self, request: &str) -> bool {
        self.served.lock().unwrap().iter().any(|served| served == request)
    }
}

type Input<'a> = BufReader<&'a TcpStream>;

struct Asked {
    method: String,
    authority: String,
    for_client: &'static [u8],
    for_server: String,
}

fn serve(mut client: &TcpStream, login: Option<&str>, served: &Mutex<Vec<String>>) -> io::Result<()> {
    let mut input = BufReader::new(client);
    let asked = if input.fill_buf()?.starts_with(&[5]) { socks(&mut input, login)? } else { http(&mut input, login)? };
    let (host, port) = asked.authority.rsplit_once(':').ok_or(io::ErrorKind::InvalidData)?;
    if !host.ends_with(".test") && host != "localhost" {
        return client.write_all(b"HTTP/1.1 403 Forbidden\r\n\r\n");
    }
    served.lock().unwrap().push(format!("{} {}", asked.method, asked.authority));
    let server = TcpStream::connect(format!("127.0.0.1:{port}"))?;
    client.write_all(asked.for_client)?;
    thread::scope(|scope| {
        scope.spawn(|| (io::copy(&mut &server, &mut client), client.shutdown(Shutdown::Write)));
        io::copy(&mut asked.for_server.as_bytes().chain(input), &mut &server).and(server.shutdown(Shutdown::Write))
    })
}

fn http(input: &mut Input, login: Option<&str>) -> io::Result<Asked> {
    let head: Vec<_> = input.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let proof =
        login.map(|login| format!("Proxy-Authorization: Basic {}", data_encoding::BASE64.encode(login.as_bytes())));
    if proof.is_some_and(|proof| !head.contains(&proof)) {
        input.get_mut().write_all(b"HTTP/1.1 407 Sign in\r\nProxy-Authenticate: Basic\r\n\r\n")?;
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let words: Vec<_> = head.iter().take(1).flat_map(|line| line.split(' ')).collect();
    let [method, target, _] = words[..] else { return Err(io::ErrorKind::InvalidData.into()) };
    let (authority, for_client, for_server) = match target.strip_prefix("http://").and_then(|it| it.split_once('/')) {
        Some((authority, path)) => {
            (authority, "", format!("{method} /{path} HTTP/1.1\r\n{}\r\n\r\n", head[1..].join("\r\n")))
        }
        None => (target, "HTTP/1.1 200 Connected\r\n\r\n", String::new()),
    };
    Ok(Asked { method: method.into(), authority: authority.into(), for_client: for_client.as_bytes(), for_server })
}

fn socks(input: &mut Input, login: Option<&str>) -> io::Result<Asked> {
    counted(input, 1)?;
    input.get_mut().write_all(&[5, if login.is_some() { 2 } else { 0 }])?;
    if let Some(login) = login {
        let is_right = format!("{}:{}", counted(input, 1)?, counted(input, 0)?) == login;
        input.get_mut().write_all(&[1, u8::from(!is_right)])?;
    }
    let (name, mut port) = (counted(input, 4)?, [0; 2]);
    input.read_exact(&mut port)?;
    let authority = format!("{name}:{}", u16::from_be_bytes(port));
    Ok(Asked {
        method: "SOCKS".into(),
        authority,
        for_client: &[5, 0, 0, 1, 0, 0, 0, 0, 0, 0],
        for_server: String::new(),
    })
}

/// A text that starts with its length, after `skipped` bytes.
fn counted(input: &mut Input, skipped: usize) -> io::Result<String> {
    let (mut start, mut text) = (vec![0; skipped + 1], String::new());
    input.read_exact(&mut start)?;
    input.take(start[skipped].into()).read_to_string(&mut text)?;
    Ok(text)
}
