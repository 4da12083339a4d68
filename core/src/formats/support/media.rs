//! Attachments whose bytes stay in the store.

use crate::container::base64_size;
use crate::container::json::Text;
use crate::model::Attachment;

/// From an address, or a data URL.
pub(crate) fn from_url(url: Text<'_>) -> Attachment {
    let Some(data) = url.undecoded().strip_prefix(b"data:") else {
        return Attachment { uri: Some(url.get().into()), ..Attachment::default() };
    };
    let media_type = data.split(|byte| b";,".contains(byte)).next().map(String::from_utf8_lossy);
    from_base64(url, media_type)
}

pub(crate) fn from_base64(data: Text<'_>, media_type: Option<impl Into<String>>) -> Attachment {
    Attachment {
        media_type: media_type.map(Into::into),
        size: Some(base64_size(data.undecoded())),
        reference: data.json().reference(),
        ..Attachment::default()
    }
}
