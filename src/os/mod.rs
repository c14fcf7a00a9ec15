//! Everything that depends on the operating system.
//!
//! The lists below are the whole interface, and each system's folder provides all of it. Items are named for their
//! purpose, and their signatures have no type, mode or id that only one system knows.

#[cfg(unix)]
mod unix;

#[cfg(unix)]
use self::unix as system;

pub use system::browser_lock::{browser_lock_owner, is_browser_lock_held, remove_browser_lock};
pub use system::browser_places::{
    HEADLESS_SHELL_NAMES, PLAYWRIGHT_CACHE, PLAYWRIGHT_CHROMIUM_NAMES, browser_places, default_data_folders, is_snap,
    places_on_search_path,
};
pub use system::browser_process::{
    BROWSER_KEEPS_SESSION_COOKIES, BrowserChild, ask_to_quit, can_sandbox_browser, spawn_browser,
    spawn_undriven_browser,
};
pub use system::desktop::{LINK_HANDLER_STUB, has_desktop, has_display, open_on_desktop};
pub use system::files::{FileIdentity, FileVersion, has_hard_links, is_program, names_open_stream, read_exact_at};
pub use system::folders::{
    create_folder_in, create_private_in, is_link_refusal, open_folder, open_in, remove_in, rename_to_free_name,
    user_temp_dir,
};
pub use system::local_socket::{LocalListener, LocalStream, SocketFile, local_socket_path};
pub use system::locks::{lock_folder, try_lock};
pub use system::private_files::{
    Access, append_private, belongs_to_user, close_to_other_users, create_private, create_private_folder,
    is_shared_by_all_users, make_private_program,
};
pub use system::processes::{
    detach, kill, kill_group, open_file_limit, raise_open_file_limit, search_path_starting_with, spawn_group,
};
pub use system::signals::Signals;
pub use system::tcp_owner::{has_fast_owner_lookup, is_own_connection, is_own_connection_slow};
pub use system::terminal::read_unseen_line;
#[cfg(test)]
pub use system::testing;
