//! One tab: its frames, navigation, reading, input, dialogs and logs. Knows nothing of other tabs or of profiles.

pub mod capture;
pub mod clipboard;
pub mod input;
pub mod logs;
pub mod network;
pub mod read;
pub mod script;
pub mod tab;
pub mod table;
pub mod tools;

pub use input::armed::Aim;
pub use logs::problems::Problem;
pub use network::download::Download;
pub use network::site_secrets::{Credentials, SiteSecrets};
pub use script::element::Element;
pub use script::world::{Handle, World};
pub use tab::Tab;
pub use tab::drawing::Drawing;
pub use tab::environment::{Environment, Ownership};
pub use tab::frames::{ContextKind, Frame, LoadState};
pub use tab::saved_state::SavedTabState;
pub use tab::state::{State, Status};
pub use tab::targets::{BOOT_BINDING, auto_attach, release};
pub use tab::watch::{TabEvent, Watch};
