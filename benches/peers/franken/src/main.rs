//! Reads one agent's history under `HOME` with franken-agent-detection, and prints the counts.
//!
//! Usage: `franken claude-code|codex`

use franken_agent_detection::{ClaudeCodeConnector, CodexConnector, Connector, ScanContext};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let connector: Box<dyn Connector> = match std::env::args().nth(1).as_deref() {
        Some("claude-code") => Box::new(ClaudeCodeConnector::new()),
        Some("codex") => Box::new(CodexConnector::new()),
        _ => return Err("usage: franken claude-code|codex".into()),
    };
    let context = ScanContext::local_default(std::env::var("HOME")?.into(), None);
    let (mut sessions, mut messages) = (0, 0);
    connector.scan_with_callback(&context, &mut |conversation| {
        sessions += 1;
        messages += conversation.messages.len();
        Ok(())
    })?;
    println!(r#"{{"sessions": {sessions}, "messages": {messages}}}"#);
    Ok(())
}
