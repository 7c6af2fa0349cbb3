clgate_library(report clgate_fleet tinyxml2::tinyxml2)

clgate_embed(report html_style.inc harness/report/html_style.css)
clgate_embed(report html_script.inc harness/report/html_script.js)
