//! A value whose content stays in its file.

use super::{Document, LARGE, Step, Stop, Walker};
use crate::container::Input;
use crate::model::{Result, Span};

/// A JSON value as spans of a source, opened only as far as it had to be.
#[derive(Clone, Debug, Default)]
pub(crate) enum Outline {
    #[default]
    Null,
    Stored(Span),
    Object(Vec<(Box<str>, Outline)>),
    Array(Vec<Outline>),
    /// Stands last in a container that was found damaged at this offset when it was opened, so that
    /// loading it fails as loading the stored value would have.
    Damaged(u64),
}

/// Where the bulk of a format's values lies. Its mapping must expect an elided value in each of
/// these places, and only in these.
pub(crate) enum Shape {
    Plain,
    /// Stays in the file until it is asked for.
    Aside,
    /// An array whose elements stay in the file if together they are large.
    List,
    Object(&'static [(&'static str, Shape)]),
    Array(&'static Shape),
    /// Objects and arrays to this depth, in an unknown format.
    Any(u8),
}

impl Shape {
    pub(crate) fn member(&self, key: &str) -> &Self {
        match self {
            Self::Object(members) => members
                .iter()
                .find(|(name, _)| *name == key)
                .map_or(&Self::Plain, |(_, shape)| shape),
            _ => self.element(),
        }
    }

    pub(crate) fn element(&self) -> &Self {
        match self {
            Self::Array(shape) => shape,
            Self::Any(3..) => &Self::Any(2),
            Self::Any(2) => &Self::Any(1),
            _ => &Self::Plain,
        }
    }
}

/// The places where a walk found its shape's bulk, in the order of the file.
#[derive(Default)]
pub(crate) struct Marks(Vec<(Span, Mark)>);

#[derive(Clone, Copy)]
pub(super) enum Mark {
    Aside,
    List,
}

/// Anything smaller is cheaper to read along than to step around.
const WORTH_A_SEEK: u64 = 8 << 10;

impl Marks {
    pub(super) fn within(&self, span: Span) -> &[(Span, Mark)] {
        let before = |offset| self.0.partition_point(|(mark, _)| mark.start < offset);
        &self.0[before(span.start)..before(span.end)]
    }

    /// Adds those of a walk further on.
    pub(crate) fn append(&mut self, mut later: Self) {
        self.0.append(&mut later.0);
    }

    /// For when a walk backs up.
    pub(crate) fn forget_from(&mut self, offset: u64) {
        self.0.truncate(self.0.partition_point(|(mark, _)| mark.start < offset));
    }

    /// Passes over the value ahead and marks its bulk. The outline is left open for `depth` levels.
    pub(crate) fn walk(
        &mut self,
        walker: &mut Walker<'_>,
        shape: &Shape,
        depth: u8,
    ) -> Step<Outline> {
        let inner = depth.saturating_sub(1);
        let (span, open) = match (shape, walker.peek()?) {
            (Shape::Object(_), b'{') => {
                let mut members = Vec::new();
                let span = walker.members(|walker, key| {
                    let value = self.walk(walker, shape.member(key), inner)?;
                    members.extend((depth > 0).then(|| (key.into(), value)));
                    Ok(())
                })?;
                (span, Outline::Object(members))
            }
            (Shape::Array(_) | Shape::List, b'[')
                if depth > 0 || matches!(shape, Shape::Array(_)) =>
            {
                let mut elements = Vec::new();
                let span = walker.elements(|walker| {
                    let value = self.walk(walker, shape.element(), inner)?;
                    elements.extend((depth > 0).then_some(value));
                    Ok(())
                })?;
                (span, Outline::Array(elements))
            }
            (_, first) => {
                let span = walker.skip()?;
                match shape {
                    Shape::Aside if span.len() > WORTH_A_SEEK => self.0.push((span, Mark::Aside)),
                    Shape::List if span.len() > WORTH_A_SEEK && first == b'[' => {
                        self.0.push((span, Mark::List));
                    }
                    _ => {}
                }
                return Ok(Outline::Stored(span));
            }
        };
        Ok(if depth > 0 { open } else { Outline::Stored(span) })
    }
}

impl Outline {
    /// The bytes that it stands for, roughly.
    pub(crate) fn size(&self) -> u64 {
        match self {
            Self::Null | Self::Damaged(_) => 0,
            Self::Stored(span) => span.len(),
            Self::Object(members) => members.iter().map(|(_, value)| value.size()).sum(),
            Self::Array(elements) => elements.iter().map(Self::size).sum(),
        }
    }

    /// Whether any of it lies in the file.
    pub(crate) fn has_bytes(&self) -> bool {
        match self {
            Self::Null => false,
            Self::Stored(_) | Self::Damaged(_) => true,
            Self::Object(members) => members.iter().any(|(_, value)| value.has_bytes()),
            Self::Array(elements) => elements.iter().any(Self::has_bytes),
        }
    }

    /// The offset of its earliest bytes.
    pub(crate) fn start(&self) -> Option<u64> {
        match self {
            Self::Null => None,
            Self::Stored(span) => Some(span.start),
            Self::Damaged(offset) => Some(*offset),
            Self::Object(members) => members.iter().filter_map(|(_, value)| value.start()).min(),
            Self::Array(elements) => elements.iter().filter_map(Self::start).min(),
        }
    }

    /// The member of an open object.
    pub(crate) fn member(&self, key: &str) -> Option<&Self> {
        let Self::Object(members) = self else { return None };
        members.iter().find(|(name, _)| **name == *key).map(|(_, value)| value)
    }

    /// Opens a stored object or array by one level.
    pub(crate) fn open(&mut self, input: &Input) -> Result<&mut Self> {
        let Self::Stored(span) = *self else { return Ok(self) };
        let keep = |_: Option<&str>, span, whole: bool| Ok(whole.then_some(Self::Stored(span)));
        if let Some((mut open, damage)) = Self::children(input, span, keep)? {
            match (&mut open, damage.map(Self::Damaged)) {
                (Self::Object(members), Some(damage)) => members.push((Box::default(), damage)),
                (Self::Array(elements), damage) => elements.extend(damage),
                _ => {}
            }
            *self = open;
        }
        Ok(self)
    }

    /// What is sound in a damaged or cut value, looking as deep as its shape goes.
    pub(crate) fn salvage(input: &Input, span: Span, shape: &Shape) -> Result<Option<Self>> {
        if matches!(shape, Shape::Plain) {
            return Ok(None);
        }
        let children = Self::children(input, span, |key, span, whole| {
            let shape = key.map_or(shape.element(), |key| shape.member(key));
            if whole {
                Self::Stored(span).sound(input, shape)
            } else {
                Self::salvage(input, span, shape)
            }
        })?;
        Ok(children.map(|(outline, _)| outline))
    }

    /// Where the first stored value in it begins that fails to index.
    pub(crate) fn first_damage(&self, input: &Input) -> Option<u64> {
        match self {
            Self::Stored(span) if span.len() <= LARGE => {
                Document::assemble(input, self).err().map(|_| span.start)
            }
            Self::Object(members) => members.iter().find_map(|(_, it)| it.first_damage(input)),
            Self::Array(elements) => elements.iter().find_map(|it| it.first_damage(input)),
            _ => None,
        }
    }

    /// The value without whatever in it fails to index.
    pub(crate) fn sound(&self, input: &Input, shape: &Shape) -> Result<Option<Self>> {
        Ok(Some(match self {
            Self::Null => Self::Null,
            Self::Damaged(_) => return Ok(None),
            Self::Stored(span) => {
                let bulky = span.len() > LARGE && !matches!(shape, Shape::Plain);
                if bulky || Document::assemble(input, self).is_err() {
                    return Self::salvage(input, *span, shape);
                }
                Self::Stored(*span)
            }
            Self::Object(members) => {
                let sound = |(key, value): &(Box<str>, Self)| {
                    Ok(value.sound(input, shape.member(key))?.map(|value| (key.clone(), value)))
                };
                Self::Object(
                    members
                        .iter()
                        .map(sound)
                        .filter_map(Result::transpose)
                        .collect::<Result<_>>()?,
                )
            }
            Self::Array(elements) => {
                let sound = elements.iter().map(|value| value.sound(input, shape.element()));
                Self::Array(sound.filter_map(Result::transpose).collect::<Result<_>>()?)
            }
        }))
    }

    /// The spans of an array's elements, and where it is damaged. A cut element runs to the end.
    pub(crate) fn element_spans(
        input: &Input,
        span: Span,
    ) -> Result<Option<(Vec<Span>, Option<u64>)>> {
        let mut spans = Vec::new();
        let children = Self::children(input, span, |_, span, _| {
            spans.push(span);
            Ok(None)
        })?;
        Ok(children
            .filter(|(outline, _)| matches!(outline, Self::Array(_)))
            .map(|(_, damage)| (spans, damage)))
    }

    /// Rebuilds a container from what `keep` makes of each child, and says where it is damaged.
    /// `keep` gets the child's key, its span, and whether its end was found.
    fn children(
        input: &Input,
        span: Span,
        mut keep: impl FnMut(Option<&str>, Span, bool) -> Result<Option<Self>>,
    ) -> Result<Option<(Self, Option<u64>)>> {
        let mut child = |walker: &mut Walker<'_>, key: Option<&str>, add: &mut dyn FnMut(Self)| {
            walker.peek()?;
            let rest = Span { start: walker.offset(), end: span.end };
            let skipped = walker.skip();
            if let Some(kept) = keep(key, *skipped.as_ref().unwrap_or(&rest), skipped.is_ok())? {
                add(kept);
            }
            skipped.map(drop)
        };
        let mut walker = Walker::new(input, span);
        let (mut members, mut elements, mut damage) = (Vec::new(), Vec::new(), None);
        let (walked, outline) = match walker.gap(drop)? {
            Some(b'{') => {
                let walked = walker.members(|walker, key| {
                    child(walker, Some(key), &mut |value| members.push((key.into(), value)))
                });
                (walked, Self::Object(members))
            }
            Some(b'[') => {
                let mut element = |walker: &mut Walker<'_>| {
                    child(walker, None, &mut |value| elements.push(value))
                };
                let walked = walker.elements(|walker| {
                    element(walker)?;
                    // A lost comma between two objects need not cost the rest.
                    while walker.peek()? == b'{' {
                        damage.get_or_insert(walker.offset());
                        element(walker)?;
                    }
                    Ok(())
                });
                (walked, Self::Array(elements))
            }
            _ => return Ok(None),
        };
        match walked {
            Ok(_) => Ok(Some((outline, damage))),
            Err(Stop::Damage(_)) => Ok(Some((outline, damage.or(Some(walker.offset()))))),
            Err(Stop::Failed(error)) => Err(error),
        }
    }
}
