<?xml version="1.0" encoding="UTF-8"?>
<FindBugsFilter>
  <!-- Records hold unmodifiable collections and classes hold their collaborators; SpotBugs can see neither. -->
  <Match>
    <Bug pattern="EI_EXPOSE_REP,EI_EXPOSE_REP2" />
  </Match>
  <!-- Generated scripts and files end their lines with LF on every platform. -->
  <Match>
    <Bug pattern="VA_FORMAT_STRING_USES_NEWLINE" />
  </Match>
  <!-- Terragrunt names a directory by SHA-1. Only the plugin's build has this detector, so no annotation can say so. -->
  <Match>
    <Class name="~.*\.UnitDriver" />
    <Bug pattern="WEAK_MESSAGE_DIGEST_SHA1" />
  </Match>
</FindBugsFilter>
