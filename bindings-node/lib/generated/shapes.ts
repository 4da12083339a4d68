// Generated from schemas/ by `make generate`.

import type { Shape } from '../shape.js';

// Where the times are.
export const Diagnosis: Shape = {"scan":{"agents":{"newest":true,"oldest":true},"newest":true,"oldest":true}};

export const Event: Shape = ["type",{"session_start":{"header":{"chats":{"messages":{"timestamp":true}},"createdAt":true,"updatedAt":true}},"chat_start":{"header":{"messages":{"timestamp":true}}},"message":{"message":{"timestamp":true}},"session_end":{"header":{"chats":{"messages":{"timestamp":true}},"createdAt":true,"updatedAt":true}}}];

export const Listing: Shape = {"sessions":{"chats":{"messages":{"timestamp":true}},"createdAt":true,"updatedAt":true}};

export const Message: Shape = {"timestamp":true};

export const Scan: Shape = {"agents":{"newest":true,"oldest":true},"newest":true,"oldest":true};

export const Session: Shape = {"chats":{"messages":{"timestamp":true}},"createdAt":true,"updatedAt":true};

export const Update: Shape = ["type",{"upsert":{"message":{"timestamp":true}},"header":{"header":{"chats":{"messages":{"timestamp":true}},"createdAt":true,"updatedAt":true}}}];

export const IndexedSession: Shape = {"createdAt":true,"updatedAt":true};

export const IndexStatus: Shape = {"updatedAt":true};

export const Passage: Shape = {"timestamp":true};

export const SearchResults: Shape = {"sessions":{"hits":{"timestamp":true},"session":{"createdAt":true,"updatedAt":true}}};

export const Entry: Shape = ["kind",{"request":{"metadata":{"endTime":true,"startTime":true}},"tool_call":{"time":true},"note":{"time":true},"lost":{"time":true}}];

export const Parsed: Shape = {"entry":["kind",{"request":{"metadata":{"endTime":true,"startTime":true}},"tool_call":{"time":true},"note":{"time":true},"lost":{"time":true}}]};

// Where the vendor's JSON is.
export const entryJson: Shape = ["kind",{"request":{"body":true,"messages":{"calls":{"arguments":true},"content":["type",{"other":{"value":true}}]},"metadata":{"options":true,"reasoning":true,"tools":true},"response":{"calls":{"arguments":true}}},"tool_call":{"arguments":true,"metadata":true}}];

export const eventJson: Shape = ["type",{"session_start":{"header":{"chats":{"messages":{"parts":["type",{"tool_call":{"input":true},"other":{"raw":true}}]}}}},"chat_start":{"header":{"messages":{"parts":["type",{"tool_call":{"input":true},"other":{"raw":true}}]}}},"message":{"message":{"parts":["type",{"tool_call":{"input":true},"other":{"raw":true}}]}},"session_end":{"header":{"chats":{"messages":{"parts":["type",{"tool_call":{"input":true},"other":{"raw":true}}]}}}}}];
