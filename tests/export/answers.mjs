// Answers each line of a file of requests, with the package in a folder.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [folder, file] = process.argv.slice(2);
const { loadBots, RefusalError } = await import(pathToFileURL(`${folder}/index.js`));
const bots = await loadBots();
for (const line of readFileSync(file, "utf8").trimEnd().split("\n")) {
  try {
    console.log(JSON.stringify(bots.move(JSON.parse(line))));
  } catch (error) {
    if (!(error instanceof RefusalError)) throw error;
    console.log(JSON.stringify({ code: error.code, message: error.message }));
  }
}
