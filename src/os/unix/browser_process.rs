//! Starts Chromium with its DevTools pipe.

use std::collections::BTreeMap;
use std::ffi::{CString, OsStr};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Stdio;

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::process::{Child, Command};

use super::processes::spawn_group;
use super::{checked, user_id};
use crate::config::Env;

/// Whether a browser with no window keeps the cookies that have no expiry, without being set to.
pub const BROWSER_KEEPS_SESSION_COOKIES: bool = cfg!(target_os = "macos");

/// The descriptors that `--remote-debugging-pipe` uses.
const BROWSER_READS: libc::c_int = 3;
const BROWSER_WRITES: libc::c_int = 4;

/// At this signal Chromium exits as it does from its menu. At `SIGTERM` it hurries, and loses the newest cookies.
const QUIT: libc::c_int = libc::SIGINT;

/// A browser that has just been started. It exits when its pipe closes, so it never outlives us.
pub struct BrowserChild {
    /// Its error output is piped, and `kill_group` ends it with all its helpers.
    pub child: Child,
    pub from_browser: Box<dyn AsyncRead + Send + Unpin>,
    pub to_browser: Box<dyn AsyncWrite + Send + Unpin>,
}

/// Chromium refuses to run as root with its sandbox on.
pub fn can_sandbox_browser() -> bool {
    user_id() != 0
}

/// Starts `program`, with the arguments and the environment that `configure` sets.
pub fn spawn_browser(program: &Path, env: Env, configure: impl FnOnce(&mut Command)) -> io::Result<BrowserChild> {
    let mut command = Command::new(program);
    configure(&mut command);
    use_utf8_locale(&mut command, env);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let exec = Exec::of(command.as_std())?;
    // SAFETY: the closure allocates nothing, and makes only calls that are safe between `fork` and `exec`.
    let mut child =
        spawn_group(unsafe { command.pre_exec(move || move_pipes_into_place().and_then(|()| Err(exec.run()))) })?;
    let (Some(from_browser), Some(to_browser)) = (child.stdout.take(), child.stdin.take()) else {
        unreachable!("a new child has the pipes that were asked for")
    };
    Ok(BrowserChild { child, from_browser: Box::new(from_browser), to_browser: Box::new(to_browser) })
}

/// Starts a browser with no DevTools pipe. Its error output is piped, and `kill_group` ends it with all its helpers.
pub fn spawn_undriven_browser(command: &mut Command, env: Env) -> io::Result<Child> {
    use_utf8_locale(command, env);
    // It has no pipe whose closing would end it, and its proxy ends with us.
    #[cfg(target_os = "linux")]
    // SAFETY: the closure makes one system call, which takes only numbers.
    unsafe {
        command.pre_exec(|| checked(libc::prctl(libc::PR_SET_PDEATHSIG, QUIT as libc::c_ulong)).map(drop));
    }
    spawn_group(command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()))
}

/// Asks a browser of ours, which has not been waited for, to save its data and exit.
pub fn ask_to_quit(browser: u32) {
    // SAFETY: takes only numbers.
    unsafe { libc::kill(browser.cast_signed(), QUIT) };
}

/// Runs in the child. The pipes arrive as its standard input and output, so neither can be at 3 or 4 already.
/// The copies that `dup2` makes stay open across `exec`.
fn move_pipes_into_place() -> io::Result<()> {
    // SAFETY: the path is a static C string, and the child uses none of the descriptors that are replaced.
    unsafe {
        checked(libc::dup2(libc::STDIN_FILENO, BROWSER_READS))?;
        checked(libc::dup2(libc::STDOUT_FILENO, BROWSER_WRITES))?;
        let null = checked(libc::open(c"/dev/null".as_ptr(), libc::O_RDWR | libc::O_CLOEXEC))?;
        checked(libc::dup2(null, libc::STDIN_FILENO))?;
        checked(libc::dup2(null, libc::STDOUT_FILENO))?;
    }
    Ok(())
}

/// An `execve` call, prepared before the fork.
///
/// `Command` would call `execvp`, which reads a program for another processor as a shell script. The user would then
/// see a syntax error instead of "Exec format error".
struct Exec {
    arguments: CStringArray,
    environment: CStringArray,
}

impl Exec {
    fn of(command: &std::process::Command) -> io::Result<Self> {
        let mut variables: BTreeMap<_, _> = std::env::vars_os().map(|(name, value)| (name, Some(value))).collect();
        variables.extend(command.get_envs().map(|(name, value)| (name.to_owned(), value.map(OsStr::to_owned))));
        let entries = variables.into_iter().filter_map(|(name, value)| Some([name, value?].join(OsStr::new("="))));
        let arguments = std::iter::once(command.get_program()).chain(command.get_args());
        Ok(Self { arguments: CStringArray::new(arguments)?, environment: CStringArray::new(entries)? })
    }

    /// Returns only if it fails.
    fn run(&self) -> io::Error {
        let (arguments, environment) = (&self.arguments.pointers, &self.environment.pointers);
        // SAFETY: both arrays end with a null pointer, and their strings outlive the call.
        unsafe { libc::execve(arguments[0], arguments.as_ptr(), environment.as_ptr()) };
        io::Error::last_os_error()
    }
}

struct CStringArray {
    pointers: Vec<*const libc::c_char>,
    _strings: Vec<CString>,
}

// SAFETY: the pointers lead into strings that the array owns and never changes.
unsafe impl Send for CStringArray {}
// SAFETY: as for `Send`.
unsafe impl Sync for CStringArray {}

impl CStringArray {
    fn new(items: impl Iterator<Item = impl AsRef<OsStr>>) -> io::Result<Self> {
        let strings = items.map(|item| CString::new(item.as_ref().as_bytes())).collect::<Result<Vec<_>, _>>()?;
        let pointers = strings.iter().map(|string| string.as_ptr()).chain([std::ptr::null()]).collect();
        Ok(Self { pointers, _strings: strings })
    }
}

/// On Linux, Chromium can use file names outside ASCII only in a UTF-8 locale.
fn use_utf8_locale(command: &mut Command, env: Env) {
    let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(env).unwrap_or_default();
    if cfg!(target_os = "linux") && !locale.to_ascii_lowercase().replace('-', "").contains("utf8") {
        command.env_remove("LC_ALL").env("LC_CTYPE", "C.UTF-8");
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    use super::*;
    use crate::os::testing::{ScratchFolder, write_program};

    #[tokio::test]
    async fn only_descriptors_3_and_4_lead_to_the_pipe() {
        let arguments = ["-c", "echo noise; cat >&4; echo start >&4; cat <&3 >&4"];
        let spawned = spawn_browser(Path::new("/bin/sh"), &|_| None, |command| _ = command.args(arguments));
        let BrowserChild { mut child, mut from_browser, mut to_browser } = spawned.unwrap();
        to_browser.write_all(b"message").await.unwrap();
        drop(to_browser);
        let mut echoed = String::new();
        from_browser.read_to_string(&mut echoed).await.unwrap();
        assert_eq!(echoed, "start\nmessage");
        assert!(child.wait().await.unwrap().success());
    }

    #[tokio::test]
    async fn the_environment_is_ours_with_the_callers_changes() {
        let spawned = spawn_browser(Path::new("/bin/sh"), &|_| None, |command| {
            command.args(["-c", r#"echo "$ADDED,$HOME,$PATH" >&2"#]).env("ADDED", "a=b").env_remove("HOME");
        });
        let printed = spawned.unwrap().child.wait_with_output().await.unwrap().stderr;
        assert_eq!(String::from_utf8_lossy(&printed), format!("a=b,,{}\n", std::env::var("PATH").unwrap()));
    }

    #[tokio::test]
    async fn a_program_for_another_processor_is_not_read_as_a_script() {
        let ScratchFolder(folder) = &ScratchFolder::new();
        let program = folder.join("browser");
        write_program(&program, "\x7fELF for no processor");
        let error = spawn_browser(&program, &|_| None, |_| {}).err().unwrap();
        assert_eq!(error.raw_os_error(), Some(libc::ENOEXEC));
    }
}
