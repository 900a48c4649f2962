@echo off
rem Puts the sigdesk of this folder in the user's Start menu.
set "SIGDESK_PROGRAM=%~dp0sigdesk-window.exe"
powershell -NoProfile -Command "$link = (New-Object -ComObject WScript.Shell).CreateShortcut((Join-Path ([Environment]::GetFolderPath('Programs')) 'sigdesk.lnk')); $link.TargetPath = $env:SIGDESK_PROGRAM; $link.Save()" && echo sigdesk is in the Start menu.
