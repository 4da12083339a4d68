use crate::container::json::{Json, List, Str, Text};

record! {
    /// What a request or a turn was billed.
    pub struct Charge {
        value: f64,
        /// The IDE's name for `value`.
        usage: f64,
        unit: Str<'a>,
        unit_plural: Str<'a> = "unitPlural",
    }

    /// One block of a prompt of the IDE.
    pub struct Block {
        kind: Str<'a> = "type",
        text: Text<'a>,
        image_url: Address<'a> = "imageUrl",
    }

    /// Where an image is.
    pub struct Address {
        url: Text<'a>,
    }

    /// An image of the CLI.
    pub struct Image {
        format: Str<'a>,
        /// Holds an array of bytes.
        source: Json<'a>,
    }

    /// What the CLI's shell tool gives.
    pub(crate) struct CommandOutput {
        /// Such as `exit status: 1`, or only the number.
        exit_status: Str<'a>,
        stdout: Text<'a>,
        stderr: Text<'a>,
    }
}

either! {
    /// What a message of the IDE says.
    pub enum Content("a string or an array") {
        /// Only prose.
        Text(Text<'a>),
        /// Blocks.
        Blocks(List<'a, Block<'a>>),
    }
}
