# frozen_string_literal: true

# Loads the formatter that `runparity reporter` tries, and keeps RSpec's own words out of what it prints.
module RunparityTrial
  TRIED = ENV.delete('RUNPARITY_TRIED')

  # RSpec prints the messages that no formatter takes, such as why a file did not load.
  module MessagesAside
    def message(notification)
      warn notification.message
    end
  end

  def self.registered
    RSpec::Core::Formatters::Loader.formatters.keys.reject { |one| one.name.to_s.start_with?('RSpec::Core::') }
  end

  # A class that another extends is only its base. Among several, the file is named after the one that is meant.
  def self.formatter_in(feature)
    before = registered
    require feature
    added = registered - before
    found = added.reject { |base| added.any? { |other| other < base } }
    file = File.basename(feature, '.rb').delete('_-')
    named = found.select { |one| one.name.to_s.split('::').last.to_s.casecmp?(file) }
    return (named + found).first if found.size == 1 || named.size == 1

    refuse "#{feature} registers no formatter: call RSpec::Core::Formatters.register in its class" if found.empty?
    refuse "#{feature} registers #{found.join(' and ')}: choose one with rspec:#{found.last} -- --require #{feature}"
  rescue ScriptError, StandardError => e
    refuse ["#{e.class}: #{e.message}", *e.backtrace.grep(/\A#{Regexp.escape(feature)}/)].join("\n")
  end

  # RSpec would go on after an exception, with a formatter of its own.
  def self.refuse(reason)
    warn reason
    exit!(1)
  end

  RSpec::Core::Formatters::FallbackMessageFormatter.prepend(MessagesAside)
  FORMATTER = formatter_in(TRIED) if TRIED
end
