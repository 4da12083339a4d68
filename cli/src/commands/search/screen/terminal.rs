//! Takes the terminal over, and gives it back however the program ends.

use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{DisableBracketedPaste, EnableBracketedPaste};
use ratatui::crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use ratatui::crossterm::{cursor, execute};
use ratatui::style::Color;
use ratatui::{Frame, Terminal};
use signal_hook::consts::signal;
use signal_hook::low_level::emulate_default_handler;
use std::io::{self, BufWriter, Stdout};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

const ENDING: &[i32] = &[
    signal::SIGINT,
    signal::SIGTERM,
    #[cfg(unix)]
    signal::SIGHUP,
    #[cfg(unix)]
    signal::SIGQUIT,
];

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

pub struct Screen {
    terminal: Terminal<CrosstermBackend<BufWriter<Stdout>>>,
    /// The number of the signal that has come, or 0.
    signal: Arc<AtomicUsize>,
    has_colour: bool,
}

impl Screen {
    pub fn open() -> io::Result<Self> {
        let screen = Self {
            terminal: Terminal::new(CrosstermBackend::new(BufWriter::new(io::stdout())))?,
            signal: Arc::default(),
            has_colour: anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never,
        };
        for &number in ENDING {
            signal_hook::flag::register_usize(number, Arc::clone(&screen.signal), number as usize)?;
        }
        let explain = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            give_back();
            explain(panic);
            // If it was a worker's, the screen would be drawn over the message.
            std::process::exit(101);
        }));
        take()?;
        Ok(screen)
    }

    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame)) -> io::Result<()> {
        let drawn = self.terminal.draw(|frame| {
            draw(frame);
            if !self.has_colour {
                frame.buffer_mut().content.iter_mut().for_each(|cell| cell.fg = Color::Reset);
            }
        });
        drawn.map(drop)
    }

    /// Ends the process as a signal would have, had it not been held back.
    pub fn obey_signals(&self) {
        if let number @ 1.. = self.signal.load(Ordering::Relaxed) {
            give_back();
            emulate_default_handler(number as i32).ok();
            std::process::exit(1);
        }
    }

    /// Returns once the shell lets the job go on.
    pub fn suspend(&mut self) -> io::Result<()> {
        give_back();
        #[cfg(unix)]
        signal_hook::low_level::raise(signal::SIGTSTP)?;
        take()?;
        // Unlike `clear`, this does not ask where the cursor is, an answer that the keys' thread gets.
        self.terminal.resize(self.terminal.size()?.into())
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        // A terminal that hangs up brings an error as well as its signal.
        self.obey_signals();
        give_back();
    }
}

fn take() -> io::Result<()> {
    IS_TAKEN.store(true, Ordering::Relaxed);
    terminal::enable_raw_mode()?;
    execute!(io::stdout(), EnterAlternateScreen)?;
    // An old Windows console lacks this, and types what is pasted.
    execute!(io::stdout(), EnableBracketedPaste).ok();
    Ok(())
}

fn give_back() {
    if IS_TAKEN.swap(false, Ordering::Relaxed) {
        execute!(io::stdout(), DisableBracketedPaste).ok();
        execute!(io::stdout(), LeaveAlternateScreen, cursor::Show).ok();
        terminal::disable_raw_mode().ok();
    }
}
