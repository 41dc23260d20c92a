<?xml version="1.0" encoding="UTF-8"?>
<status xmlns="https://rssd.dev/entry/1" name="harbour">
  <health>failing</health>
  <entry-count>42</entry-count>
  <last-error kind="http-404" since="2026-09-16T08:00:11Z">404 Not Found</last-error>
  <moved-to>https://example.org/new.xml</moved-to>
</status>
