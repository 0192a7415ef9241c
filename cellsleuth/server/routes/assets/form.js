// The form: files that are chosen or dropped, or pasted text, as the body of an upload.

const ROLE_WORDS = { config: /config|settings/i, signaling: /signall?ing|events/i, cells: /cells?(?![a-z])|sites|engineering/i };

/** A log replaces pasted text. A question has its own tables, so it replaces every file. */
function watchForm(form, onDropped) {
  const { file, text } = form.elements;
  file.addEventListener("change", () => (text.value = ""));
  text.addEventListener("input", () => form.querySelectorAll("[type=file]").forEach((field) => (field.value = "")));
  // A file that lands on one field goes there, by the browser's own handling.
  const ours = (event) => event.dataTransfer.types.includes("Files") && event.target.type !== "file";
  addEventListener("dragover", (event) => ours(event) && event.preventDefault());
  addEventListener("drop", (event) => {
    if (!ours(event)) return;
    event.preventDefault();
    onDropped(placeFiles(form, [...event.dataTransfer.files]));
  });
}

/** Gives each file the field that its name suggests, and returns those that found none free. */
function placeFiles(form, files) {
  const free = new Set(["file", "cells", ...Object.keys(ROLE_WORDS)]);
  const named = ({ name }) => Object.keys(ROLE_WORDS).find((role) => ROLE_WORDS[role].test(name));
  // Of files that do not say what they are, the largest is the log and the next the cell table.
  files.sort((a, b) => !named(a) - !named(b) || b.size - a.size);
  return files.filter((file) => {
    const role = (named(file) ? [named(file)] : ["file", "cells"]).find((own) => free.delete(own));
    if (!role) return true;
    const holder = new DataTransfer();
    holder.items.add(file);
    form.elements[role].files = holder.files;
    form.elements[role].dispatchEvent(new Event("change"));
    return false;
  });
}

function uploadOf(form, limitMb) {
  const body = new FormData();
  for (const [name, value] of new FormData(form)) {
    for (const part of name === "columns" ? value.split("\n") : [value]) {
      if (part.name ?? part.trim()) body.append(name, part);
    }
  }
  if (!body.has("file") && !body.has("text")) throw new Error("Choose a drive log, or paste a question.");
  // The server would refuse in the middle of the upload, which a browser may report as a lost connection.
  if (sum([...body.values()], (part) => part.size ?? part.length) > limitMb * 1e6) {
    throw new Error(`That is more than this server's limit of ${limitMb} MB. Split the log, or use cellsleuth diagnose.`);
  }
  return body;
}
