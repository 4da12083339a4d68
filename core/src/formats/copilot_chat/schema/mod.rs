mod common;
mod prompt;
mod response;
mod result;
mod session;
mod side;
mod tool;

pub use common::*;
pub use prompt::*;
pub use response::*;
pub use result::*;
pub use session::*;
pub use side::*;
pub use tool::*;
