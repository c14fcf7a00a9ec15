//! The terminal on stdin.

use std::io::{self, Write};
use std::sync::OnceLock;

use super::checked;

const ENDING_SIGNALS: [libc::c_int; 3] = [libc::SIGINT, libc::SIGQUIT, libc::SIGTERM];

static SETTINGS_BEFORE: OnceLock<libc::termios> = OnceLock::new();

/// Shows the prompt, and reads a line that the terminal does not echo.
pub fn read_unseen_line(prompt: &str) -> io::Result<String> {
    // SAFETY: all zeros is a valid `termios`, each pointer outlives its call, and the handler makes only calls that
    // are safe in one.
    let handlers = unsafe {
        let mut settings: libc::termios = std::mem::zeroed();
        checked(libc::tcgetattr(libc::STDIN_FILENO, &mut settings))?;
        SETTINGS_BEFORE.get_or_init(|| settings);
        let handlers = ENDING_SIGNALS.map(|signal| libc::signal(signal, restore_and_end as extern "C" fn(_) as usize));
        settings.c_lflag = settings.c_lflag & !libc::ECHO | libc::ECHONL;
        checked(libc::tcsetattr(libc::STDIN_FILENO, libc::TCSANOW, &settings))?;
        handlers
    };
    let mut line = String::new();
    let read = write!(io::stderr(), "{prompt}").and_then(|()| io::stdin().read_line(&mut line));
    restore();
    for (signal, handler) in ENDING_SIGNALS.into_iter().zip(handlers) {
        // SAFETY: it is the handler that the signal had before.
        unsafe { libc::signal(signal, handler) };
    }
    read.map(|_| line)
}

/// Drops unread input, so that the rest of a pasted secret does not reach the shell.
fn restore() {
    if let Some(settings) = SETTINGS_BEFORE.get() {
        // SAFETY: the settings live as long as the process.
        unsafe { libc::tcsetattr(libc::STDIN_FILENO, libc::TCSAFLUSH, settings) };
    }
}

extern "C" fn restore_and_end(signal: libc::c_int) {
    restore();
    // SAFETY: both calls may be made in a handler.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}
