//! Redaction. Secrets are put together at run time, so that scanners find none in this folder.
#![cfg(feature = "redact")]

mod model;
mod text;

/// Fills each `{kind:length}` of a shape at random: `a` letters and digits, `u` capitals and
/// digits, `h` hexadecimal, `d` digits, `w` base64 for URLs, `b` base64. A `~` is dropped.
fn made_up(shape: &str, random: &mut fastrand::Rng) -> String {
    const ALL: &str = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    let shape = shape.replace('~', "");
    let mut pieces = shape.split('{');
    let mut out = pieces.next().unwrap().to_owned();
    for piece in pieces {
        let (hole, rest) = piece.split_once('}').unwrap();
        let alphabet = match &hole[..1] {
            "a" => ALL.to_owned(),
            "u" => ALL[..36].to_owned(),
            "h" => ALL[..16].to_lowercase(),
            "d" => ALL[..10].to_owned(),
            "w" => format!("{ALL}_-"),
            _ => format!("{ALL}+/"),
        };
        let pick = |_| char::from(random.choice(alphabet.bytes()).unwrap());
        out.extend((0..hole[2..].parse().unwrap()).map(pick));
        out.push_str(rest);
    }
    out
}

fn token(seed: u64) -> String {
    made_up("gh~p_{a:36}", &mut fastrand::Rng::with_seed(seed))
}
