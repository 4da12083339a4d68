use crate::model::{Diagnostic, DiagnosticCode};

/// Damage is listed place by place up to this many; after that it is counted.
const PLACED: usize = 100;

/// Diagnostics, bounded in number however damaged the source is.
#[derive(Clone, Debug, Default)]
pub(crate) struct Diagnostics(Vec<Diagnostic>);

impl Diagnostics {
    pub(crate) fn push(&mut self, mut new: Diagnostic) {
        let len = self.0.len();
        if len >= 10 * PLACED {
            new = Diagnostic {
                count: new.count,
                severity: new.severity,
                ..Diagnostic::new(new.code, "more of this kind")
            };
        }
        // A field that a vendor has changed is wrong in every record alike.
        let is_damage = new.is_problem() && new.code != DiagnosticCode::BadField;
        let alike = |old: &&mut Diagnostic| {
            old.code == new.code && old.message == new.message && old.path == new.path
        };
        if new.offset.is_some()
            && self.0.iter_mut().any(|old| old.offset == new.offset && alike(&old))
        {
            return;
        }
        match self.0.iter_mut().rev().find(alike) {
            Some(old) if !is_damage || len >= PLACED => old.count += new.count,
            _ => self.0.push(new),
        }
    }

    pub(crate) fn into_vec(self) -> Vec<Diagnostic> {
        self.0
    }
}

impl Extend<Diagnostic> for Diagnostics {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: I) {
        diagnostics.into_iter().for_each(|diagnostic| self.push(diagnostic));
    }
}
