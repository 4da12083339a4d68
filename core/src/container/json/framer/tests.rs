use super::*;

/// Few of the bytes that matter, so that long runs of each occur, and some of any value.
fn noise(random: &mut fastrand::Rng) -> Vec<u8> {
    let alphabet: Vec<u8> = (0..random.usize(1..8))
        .map(|_| *random.choice(b"\"\"\\\\\\{{{}[[] \n\0a,\xfb\xa2;").unwrap())
        .collect();
    (0..random.usize(..400))
        .map(
            |_| {
                if random.u8(..20) == 0 {
                    random.u8(..)
                } else {
                    *random.choice(&alphabet).unwrap()
                }
            },
        )
        .collect()
}

/// For each byte: whether it is a delimiting quote, and whether a string is open after it.
fn strings_byte_by_byte(bytes: &[u8]) -> Vec<(bool, bool)> {
    let (mut escaped, mut inside) = (false, false);
    let step = |byte: &u8| {
        let quote = *byte == b'"' && !escaped;
        escaped = *byte == b'\\' && !escaped;
        inside ^= quote;
        (quote, inside)
    };
    bytes.iter().map(step).collect()
}

#[test]
fn every_kernel_finds_the_ends_of_strings_that_a_byte_loop_finds() {
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..20_000 {
        let bytes = noise(&mut random).repeat(if round % 100 == 0 { 30 } else { 1 });
        let marks = (7..).zip(strings_byte_by_byte(&bytes));
        let expected: Vec<_> = marks.filter(|it| it.1 == (true, false)).map(|it| it.0).collect();
        for kernel in Choice::all() {
            let mut room = vec![9; 3];
            let count = kernel.run(StringEnds { bytes: &bytes, base: 7, room: &mut room });
            assert_eq!(room[..count], expected, "{bytes:?}");
        }
    }
}

#[test]
fn every_kernel_finds_the_escapes_that_a_byte_loop_finds() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..20_000 {
        let (bytes, mut escaped) = (noise(&mut random), false);
        let starts = |at: &usize| {
            escaped = bytes[*at] == b'\\' && !escaped;
            escaped
        };
        let expected: Vec<_> = (0..bytes.len()).filter(starts).collect();
        for kernel in Choice::all() {
            let mut found = Vec::new();
            kernel.run(Escapes { bytes: &bytes, each: |at| found.push(at) });
            assert_eq!(found, expected, "{bytes:?}");
        }
    }
}

fn skip_byte_by_byte(bytes: &[u8], one_line: bool) -> Option<Skipped> {
    let mut depth = 0;
    for (at, (quote, inside)) in strings_byte_by_byte(bytes).into_iter().enumerate() {
        match bytes[at] {
            b'\n' if inside || one_line => return Some(Skipped::Cut(at)),
            _ if bytes[0] == b'"' && quote => depth += if inside { 1 } else { -1 },
            b'{' | b'[' if !inside => depth += 1,
            b'}' | b']' if !inside => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            return Some(Skipped::End(at + 1));
        }
    }
    None
}

#[test]
fn every_kernel_skips_as_far_as_a_byte_loop() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..20_000 {
        let mut bytes = noise(&mut random);
        bytes.insert(0, *random.choice(b"\"{[").unwrap());
        let (one_line, piece) = (random.bool(), BLOCK * random.usize(1..4));
        let in_pieces = |feed: &dyn Fn(&mut Skip, &[u8]) -> Option<Skipped>| {
            let mut skip = Skip::new(bytes[0], one_line);
            bytes.chunks(piece).enumerate().find_map(|(n, chunk)| match feed(&mut skip, chunk)? {
                Skipped::End(at) => Some(Skipped::End(n * piece + at)),
                Skipped::Cut(at) => Some(Skipped::Cut(n * piece + at)),
            })
        };
        let expected = skip_byte_by_byte(&bytes, one_line);
        for kernel in Choice::all() {
            let found = in_pieces(&|skip, bytes| kernel.run(Feed { skip, bytes }));
            assert_eq!(found, expected, "{bytes:?}");
        }
    }
}

#[test]
fn text_is_plain_unless_any_one_byte_is_a_backslash_or_not_ascii() {
    for (len, byte) in (1..26).flat_map(|len| (0..=255).map(move |byte| (len, byte))) {
        for at in 0..len {
            let mut bytes = vec![b']'; len];
            bytes[at] = byte;
            assert_eq!(plain(&bytes).is_some(), byte < 128 && byte != b'\\', "{bytes:?}");
        }
    }
}
