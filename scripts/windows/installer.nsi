; Installs Namu for one user, with no administrator. `build.py --windows` defines the names in capitals.
; Silently: setup.exe /S, with /PATH to put namu on the PATH, and /D=FOLDER last.

; Wine is set up for 64-bit programs alone, and NSIS for Windows comes with no 64-bit stub.
!ifdef NSIS_WIN32_MAKENSIS
  Unicode true
!else
  Target amd64-unicode
!endif
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma
SetCompressorDictSize 32

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh
!include Sections.nsh

!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Namu"
!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_COMPONENTSPAGE_NODESC
!define MUI_FINISHPAGE_RUN "$INSTDIR\${WINDOW}"

Name "Namu ${VERSION}"
OutFile "${OUT}"
InstallDir "$LOCALAPPDATA\Programs\Namu"
InstallDirRegKey HKCU "${ENTRY}" InstallLocation

!insertmacro MUI_PAGE_COMPONENTS
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE Korean

LangString OnPath ${LANG_ENGLISH} "Put the namu command on the PATH"
LangString OnPath ${LANG_KOREAN} "namu 명령을 PATH에 추가"
LangString Project ${LANG_ENGLISH} "Namu project"
LangString Project ${LANG_KOREAN} "Namu 프로젝트"
LangString Running ${LANG_ENGLISH} "Namu is running. Save your work and close it, then try again."
LangString Running ${LANG_KOREAN} "Namu가 실행 중입니다. 작업을 저장하고 닫은 뒤 다시 시도하세요."

; Only what the installer put there is removed, so users' files in the folder stay.
!macro RemoveProgram
  ${If} ${FileExists} "$INSTDIR\Uninstall Namu.exe"
    ${Do}
      ClearErrors
      Delete "$INSTDIR\${WINDOW}"
      ${IfNotThen} ${Errors} ${|} ${Break} ${|}
      MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "$(Running)" /SD IDCANCEL IDRETRY +2
      Abort
    ${Loop}
    Delete "$INSTDIR\namu.exe"
    Delete "$INSTDIR\namu.png"
    Delete "$INSTDIR\THIRD-PARTY-NOTICES.txt"
    RMDir /r "$INSTDIR\_internal"
  ${EndIf}
!macroend

Section "Namu"
  SectionIn RO
  !insertmacro RemoveProgram
  SetOutPath "$INSTDIR"
  WriteUninstaller "$INSTDIR\Uninstall Namu.exe"
  File /r "${BUILT}/*"
  CreateShortcut "$SMPROGRAMS\Namu.lnk" "$INSTDIR\${WINDOW}"

  WriteRegStr HKCU "Software\Classes\.namu" "" "Namu.Project"
  WriteRegStr HKCU "Software\Classes\Namu.Project" "" "$(Project)"
  WriteRegStr HKCU "Software\Classes\Namu.Project\DefaultIcon" "" "$INSTDIR\${WINDOW},0"
  WriteRegStr HKCU "Software\Classes\Namu.Project\shell\open\command" "" '"$INSTDIR\${WINDOW}" "%1"'
  ${RefreshShellIcons}

  WriteRegStr HKCU "${ENTRY}" DisplayName "Namu"
  WriteRegStr HKCU "${ENTRY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${ENTRY}" DisplayIcon "$INSTDIR\${WINDOW},0"
  WriteRegStr HKCU "${ENTRY}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${ENTRY}" UninstallString '"$INSTDIR\Uninstall Namu.exe"'
  WriteRegDWORD HKCU "${ENTRY}" EstimatedSize ${KILOBYTES}
  WriteRegDWORD HKCU "${ENTRY}" NoModify 1
  WriteRegDWORD HKCU "${ENTRY}" NoRepair 1
SectionEnd

; The program edits the PATH, because NSIS would cut a long one short.
Section /o "$(OnPath)" PathSection
  ExecWait '"$INSTDIR\${WINDOW}" --path add'
SectionEnd

Function .onInit
  ${GetParameters} $0
  ClearErrors
  ${GetOptions} $0 "/PATH" $1
  ${IfNot} ${Errors}
    !insertmacro SelectSection ${PathSection}
  ${EndIf}
FunctionEnd

Section Uninstall
  ExecWait '"$INSTDIR\${WINDOW}" --path remove'
  !insertmacro RemoveProgram
  Delete "$INSTDIR\Uninstall Namu.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\Namu.lnk"
  DeleteRegKey HKCU "Software\Classes\.namu"
  DeleteRegKey HKCU "Software\Classes\Namu.Project"
  DeleteRegKey HKCU "${ENTRY}"
SectionEnd
