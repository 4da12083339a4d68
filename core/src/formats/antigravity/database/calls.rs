//! The model calls of `gen_metadata`, and the steps that they are billed to.

use super::{GENERATIONS, each_row, filled, load};
use crate::container::sqlite::Database;
use crate::container::{Hashes, hash};
use crate::formats::antigravity::map::{Kind, Step};
use crate::formats::antigravity::proto;
use crate::formats::support::{Sink, origin_key};
use crate::model::{Result, Tokens, Usage, UsageScope};
use std::collections::HashMap;

impl proto::ModelCall {
    pub(super) fn name(&self) -> Option<String> {
        filled([self.slug.clone(), self.display_name.clone()])
    }
}

/// The model calls of `gen_metadata`, which name the models and repeat the steps' usage.
#[derive(Default)]
pub(super) struct Calls {
    pub all: Vec<proto::ModelCall>,
    by_step: HashMap<i64, usize>,
    names: HashMap<i32, String>,
    billed: Hashes,
}

impl Calls {
    pub(super) fn load(database: &Database, out: &mut Sink<'_>) -> Result<Self> {
        let mut this = Self::default();
        each_row(database, &GENERATIONS, &["data"], |_, row| {
            if let Some(proto::Generation { call: Some(call), steps }) = load(&row, "data", out) {
                this.by_step.extend(steps.into_iter().map(|step| (step, this.all.len())));
                let number = call.usage.as_ref().map(|it| it.model).filter(|number| *number != 0);
                this.names.extend(number.zip(call.name()));
                this.all.push(call);
            }
            Ok(())
        })?;
        Ok(this)
    }

    pub(super) fn settle(&mut self, number: i64, mut usage: Option<proto::Usage>, step: &mut Step) {
        let place = self.by_step.get(&number).filter(|_| step.kind == Kind::Reply);
        let mut model = None;
        if let Some(call) = place.and_then(|place| self.all.get_mut(*place)) {
            model = call.name();
            let own = usage.as_ref().map_or("", |it| &it.response);
            let same =
                call.usage.take_if(|it| own.is_empty() || ["", own].contains(&&*it.response));
            usage = usage.or(same);
        }
        let model = model.or_else(|| self.names.get(&usage.as_ref()?.model).cloned());
        step.message.model = model.clone().filter(|_| step.kind == Kind::Reply);
        usage.iter().for_each(|usage| self.bill(usage, model.clone(), step));
    }

    pub(super) fn bill(&mut self, usage: &proto::Usage, model: Option<String>, step: &mut Step) {
        let context =
            usage.input.saturating_add(usage.cache_read).saturating_add(usage.cache_write);
        let is_new = usage.response.is_empty() || self.billed.insert(hash(&usage.response));
        if !is_new || (context == 0 && usage.output == 0) {
            return;
        }
        let tokens = Tokens {
            input: Some(usage.input),
            cache_read: Some(usage.cache_read),
            cache_write: Some(usage.cache_write),
            output: Some(usage.output),
            reasoning: Some(usage.thinking),
            ..Tokens::default()
        };
        let message = &mut step.message;
        message.origin_key =
            origin_key(&usage.response, message.timestamp).or(message.origin_key.take());
        let context_tokens = Some(context);
        message.usage.push(Usage { model, context_tokens, ..Usage::new(UsageScope::Call, tokens) });
    }
}
