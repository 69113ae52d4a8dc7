<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-cagtp-trace">
    <comment>CAGTP trace</comment>
    <icon name="cagtp-studio"/>
    <glob pattern="*.cagtp"/>
    <magic priority="60">
      <match type="string" offset="0" value="\x89CAGTP\r\n"/>
    </magic>
  </mime-type>
</mime-info>
