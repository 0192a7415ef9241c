// A report file carries its own data.
showReport(document.getElementById("report"), JSON.parse(document.getElementById("view").text));
