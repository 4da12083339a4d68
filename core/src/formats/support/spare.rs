//! The buffers of spent ids. Half of what a summary of a log allocates would be those.

use crate::model::Message;

#[derive(Default)]
pub(crate) struct Spare(Vec<String>);

impl Spare {
    #[inline]
    pub(crate) fn copy(&mut self, text: &str) -> String {
        let Some(mut copy) = self.0.pop() else { return text.to_owned() };
        text.clone_into(&mut copy);
        copy
    }

    /// Takes what the consumer has left of a message.
    pub(crate) fn reclaim(&mut self, message: &mut Message) {
        if !message.id.is_empty() && self.0.len() < 256 {
            let Message { id, native_id, origin_key, parent_id, model, .. } = message;
            self.0.push(std::mem::take(id));
            for text in [native_id, origin_key, parent_id, model] {
                self.0.extend(text.take());
            }
        }
    }
}
