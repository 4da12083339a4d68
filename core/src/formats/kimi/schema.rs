use crate::container::json::{List, Str, Text};

record! {
    /// Prose, or reasoning.
    pub struct Prose {
        text: Text<'a>,
        think: Text<'a>,
        encrypted: Text<'a>,
    }

    /// An image, a sound or a film. Kimi Code writes the keys in camel case, kimi-cli does not.
    pub struct Media {
        image_url: Address<'a>,
        audio_url: Address<'a>,
        video_url: Address<'a>,
        image: Address<'a> = "imageUrl",
        audio: Address<'a> = "audioUrl",
        video: Address<'a> = "videoUrl",
    }

    /// Where a medium is.
    pub struct Address {
        /// An address, a data URL, or `blobref:<media type>;<hash>`.
        url: Text<'a>,
        id: Str<'a>,
    }
}

tagged! {
    /// One piece of content.
    pub enum Block("part") by "type" {
        Text(Prose<'a>) = "text",
        Think(Prose<'a>) = "think",
        Media(Media<'a>) = "image_url" | "audio_url" | "video_url",
    }
}

either! {
    /// What a message or a tool says.
    pub enum Content("a string or an array") {
        /// Only prose.
        Text(Text<'a>),
        /// Blocks.
        Blocks(List<'a, Block<'a>>),
    }
}
